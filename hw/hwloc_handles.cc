#include "hw/hwloc_handles.h"

namespace esmark::internal {

Hwloc NewHwloc() {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  // Describe all of the hardware, whichever part of it a cpuset grants. Also
  // stop hwloc from binding this thread to each x86 CPU in turn to inspect it,
  // which it would do even for CPUs outside our affinity mask.
  hwloc_topology_set_flags(topology,
                           HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                               HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  return {topology, hwloc_topology_destroy};
}

hwloc_topology_t SharedHwloc() {
  static hwloc_topology* const shared = [] {
    Hwloc hwloc = NewHwloc();
    return hwloc_topology_load(hwloc.get()) == 0 ? hwloc.release() : nullptr;
  }();
  return shared;
}

Bitmap ToBitmap(const CpuSet& cpus) {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const int cpu : cpus) hwloc_bitmap_set(bitmap.get(), cpu);
  return bitmap;
}

CpuSet ToCpuSet(hwloc_const_bitmap_t bitmap) {
  CpuSet cpus;
  for (int cpu = 0, last = hwloc_bitmap_last(bitmap); cpu <= last; ++cpu) {
    if (hwloc_bitmap_isset(bitmap, cpu) != 0) cpus.insert(cpu);
  }
  return cpus;
}

}  // namespace esmark::internal
