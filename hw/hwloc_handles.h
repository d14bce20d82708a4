// Owners for hwloc's objects.

#ifndef ESMARK_HW_HWLOC_HANDLES_H_
#define ESMARK_HW_HWLOC_HANDLES_H_

#include <memory>

#include "hwloc.h"
#include "result/machine.h"

namespace esmark {

using Hwloc =
    std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

// One that is yet to be loaded.
Hwloc NewHwloc();

// This machine without its devices, loaded once. Null if that failed.
hwloc_topology_t SharedHwloc();

Bitmap ToBitmap(const CpuSet& cpus);
// A bitmap without an end gives no CPUs.
CpuSet ToCpuSet(hwloc_const_bitmap_t bitmap);

}  // namespace esmark

#endif  // ESMARK_HW_HWLOC_HANDLES_H_
