// Smart pointers for hwloc's objects, and conversions to and from CpuSet.

#ifndef ESMARK_HW_HWLOC_HANDLES_H_
#define ESMARK_HW_HWLOC_HANDLES_H_

#include <memory>

#include "hwloc.h"
#include "result/machine.h"

namespace esmark::internal {

using Hwloc =
    std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

// Returns a topology that is initialized but not yet loaded.
Hwloc NewHwloc();

// Returns this machine's topology without its I/O devices, or null if it failed
// to load. It is loaded only once.
hwloc_topology_t SharedHwloc();

Bitmap ToBitmap(const CpuSet& cpus);
// Returns an empty set for an infinite bitmap.
CpuSet ToCpuSet(hwloc_const_bitmap_t bitmap);

}  // namespace esmark::internal

#endif  // ESMARK_HW_HWLOC_HANDLES_H_
