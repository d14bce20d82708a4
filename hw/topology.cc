#include "hw/topology.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "hw/cgroup.h"
#include "hwloc.h"

namespace esmark {
namespace {

using Hwloc =
    std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Hwloc NewHwloc() {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  // The hardware is the same whatever part of it a cpuset grants.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  return {topology, hwloc_topology_destroy};
}

CpuSet NewCpuSet() { return {hwloc_bitmap_alloc_full(), hwloc_bitmap_free}; }

Topology Summarize(hwloc_topology_t hwloc, hwloc_const_cpuset_t allowed) {
  // Where the system reports no cores, each hardware thread counts as one.
  const int core_depth = hwloc_get_type_or_below_depth(hwloc, HWLOC_OBJ_CORE);
  hwloc_obj_t root = hwloc_get_root_obj(hwloc);
  Topology topology = {
      .packages = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PACKAGE),
      .cores = static_cast<int>(hwloc_get_nbobjs_by_depth(hwloc, core_depth)),
      .hardware_threads = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PU),
      .memory_bytes = static_cast<int64_t>(root->total_memory),
  };
  for (int i = 0; i < topology.cores; ++i) {
    topology.allowed_cores += hwloc_bitmap_intersects(
        hwloc_get_obj_by_depth(hwloc, core_depth, i)->cpuset, allowed);
  }
  hwloc_obj_t package = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, 0);
  const auto info = [&](const char* name) {
    return absl::StripAsciiWhitespace(absl::NullSafeStringView(
        hwloc_obj_get_info_by_name(package != nullptr ? package : root, name)));
  };
  topology.cpu_model = info("CPUModel");
  // Virtual machines give whole generations of CPUs one name.
  if (!info("CPUFamilyNumber").empty()) {
    absl::StrAppend(&topology.cpu_model, " (family ", info("CPUFamilyNumber"),
                    ", model ", info("CPUModelNumber"), ")");
  }
  return topology;
}

}  // namespace

Topology Topology::OfThisMachine() {
  const Hwloc hwloc = NewHwloc();
  if (hwloc_topology_load(hwloc.get()) != 0) return {};
  const CpuSet allowed = NewCpuSet();
  if (hwloc_get_cpubind(hwloc.get(), allowed.get(), HWLOC_CPUBIND_PROCESS) !=
      0) {
    hwloc_bitmap_fill(allowed.get());
  }
  return Summarize(hwloc.get(), allowed.get());
}

absl::StatusOr<Topology> Topology::Synthetic(const std::string& description,
                                             const std::string& allowed) {
  const Hwloc hwloc = NewHwloc();
  const CpuSet cpus = NewCpuSet();
  if (hwloc_topology_set_synthetic(hwloc.get(), description.c_str()) != 0 ||
      hwloc_topology_load(hwloc.get()) != 0 ||
      hwloc_bitmap_list_sscanf(cpus.get(), allowed.c_str()) != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("not a topology: ", description, " with CPUs ", allowed));
  }
  return Summarize(hwloc.get(), cpus.get());
}

int ThreadBudget(const Topology& topology, std::optional<double> quota) {
  const double cores = topology.allowed_cores;
  return std::max(1, static_cast<int>(std::min(cores, quota.value_or(cores))));
}

int ThreadBudget() {
  return ThreadBudget(Topology::OfThisMachine(), CpuQuota());
}

}  // namespace esmark
