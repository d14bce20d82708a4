#include "hw/cpu_list.h"

#include <string>

#include "hw/hwloc_handles.h"
#include "hwloc.h"

namespace esmark::internal {

CpuSet ParseCpus(const std::string& list) {
  const Bitmap bitmap = ToBitmap({});
  return hwloc_bitmap_list_sscanf(bitmap.get(), list.c_str()) == 0
             ? ToCpuSet(bitmap.get())
             : CpuSet();
}

std::string FormatCpus(const CpuSet& cpus) {
  const Bitmap bitmap = ToBitmap(cpus);
  std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, bitmap.get()), ' ');
  hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, bitmap.get());
  return list;
}

}  // namespace esmark::internal
