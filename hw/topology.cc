#include "hw/topology.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/process/environment.h"
#include "hw/binding.h"
#include "hw/cgroup.h"
#include "hw/hwloc_handles.h"
#include "hwloc.h"

namespace esmark::internal {
namespace {

std::vector<hwloc_obj_t> ObjectsAt(hwloc_topology_t hwloc, int depth) {
  std::vector<hwloc_obj_t> objects(hwloc_get_nbobjs_by_depth(hwloc, depth));
  for (size_t i = 0; i < objects.size(); ++i)
    objects[i] = hwloc_get_obj_by_depth(hwloc, depth, i);
  return objects;
}

std::vector<hwloc_obj_t> Objects(hwloc_topology_t hwloc,
                                 hwloc_obj_type_t type) {
  return ObjectsAt(hwloc, hwloc_get_type_depth(hwloc, type));
}

// Returns the index of the first of `holders` that contains all of `cpus`, or
// `otherwise` if none does.
int HolderOf(hwloc_const_cpuset_t cpus, const std::vector<hwloc_obj_t>& holders,
             int otherwise) {
  const auto found = std::ranges::find_if(holders, [&](hwloc_obj_t holder) {
    return hwloc_bitmap_isincluded(cpus, holder->cpuset) != 0;
  });
  return found == holders.end() ? otherwise
                                : static_cast<int>(found - holders.begin());
}

std::vector<Core> CoresOf(hwloc_topology_t hwloc, const CpuSet& allowed) {
  const std::vector<hwloc_obj_t> packages = Objects(hwloc, HWLOC_OBJ_PACKAGE);
  const std::vector<hwloc_obj_t> nodes = Objects(hwloc, HWLOC_OBJ_NUMANODE);
  const std::vector<hwloc_obj_t> caches = Objects(hwloc, HWLOC_OBJ_L3CACHE);
  int efficiency = -1;
  hwloc_cpukinds_get_info(hwloc, 0, nullptr, &efficiency, nullptr, nullptr, 0);
  const bool kinds_are_ranked = efficiency >= 0;
  std::vector<Core> cores;
  // Where the system reports no cores, each hardware thread counts as one.
  for (hwloc_obj_t object :
       ObjectsAt(hwloc, hwloc_get_type_or_below_depth(hwloc, HWLOC_OBJ_CORE))) {
    Core& core = cores.emplace_back(Core{.cpus = ToCpuSet(object->cpuset)});
    core.allowed = core.cpus;
    std::erase_if(core.allowed, [&](int cpu) {
      return !allowed.empty() && !allowed.contains(cpu);
    });
    core.package = HolderOf(object->cpuset, packages, 0);
    core.node = HolderOf(object->cpuset, nodes, 0);
    core.l3 = HolderOf(object->cpuset, caches,
                       static_cast<int>(caches.size()) + core.package);
    if (kinds_are_ranked)
      core.kind =
          std::max(0, hwloc_cpukinds_get_by_cpuset(hwloc, object->cpuset, 0));
  }
  return cores;
}

std::vector<Cache> CachesOf(hwloc_topology_t hwloc) {
  std::map<std::pair<int, int64_t>, int> counts;
  for (const hwloc_obj_type_t type :
       {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
    for (hwloc_obj_t cache : Objects(hwloc, type))
      ++counts[{cache->attr->cache.depth, cache->attr->cache.size}];
  }
  std::vector<Cache> caches;
  caches.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    caches.push_back({kind.first, kind.second, count});
  return caches;
}

using PciDevice = hwloc_obj_attr_u::hwloc_pcidev_attr_s;

constexpr int kVga = 0x0300;
constexpr int kNvidia = 0x10de;
constexpr int kIntel = 0x8086;

bool IsAccelerator(const PciDevice& pci) {
  constexpr int kCoprocessor = 0x0b40;
  constexpr int kDisplayClass = 0x03;
  constexpr int kAcceleratorClass = 0x12;
  // A server's management chip is a VGA adapter too, but comes from none of
  // these vendors.
  constexpr std::array kNvidiaAmdIntel = {kNvidia, 0x1002, kIntel};
  if (pci.class_id == kVga)
    return absl::c_linear_search(kNvidiaAmdIntel, pci.vendor_id);
  // Intel's coprocessors are the cryptography engines inside a Xeon.
  if (pci.class_id == kCoprocessor) return pci.vendor_id != kIntel;
  return pci.class_id >> 8 == kDisplayClass ||
         pci.class_id >> 8 == kAcceleratorClass;
}

// Returns whether an accelerator is meant for computing. All of NVIDIA's cards
// run CUDA. Another vendor's VGA adapter may be integrated graphics, and any
// Intel device on bus 0 is built into the CPU.
bool IsForComputing(const PciDevice& pci) {
  if (pci.vendor_id == kNvidia) return true;
  return pci.class_id != kVga && !(pci.vendor_id == kIntel && pci.bus == 0);
}

std::vector<AcceleratorCard> AcceleratorsOf(hwloc_topology_t hwloc) {
  std::vector<AcceleratorCard> cards;
  for (hwloc_obj_t device : Objects(hwloc, HWLOC_OBJ_PCI_DEVICE)) {
    const auto& pci = device->attr->pcidev;
    if (!IsAccelerator(pci)) continue;
    cards.push_back(
        {.bus = absl::StrFormat("%04x:%02x:%02x.%x", pci.domain, pci.bus,
                                pci.dev, pci.func),
         .model = absl::StrFormat("%04x:%04x", pci.vendor_id, pci.device_id),
         .node = HolderOf(hwloc_get_non_io_ancestor_obj(hwloc, device)->cpuset,
                          Objects(hwloc, HWLOC_OBJ_NUMANODE), -1),
         .computes = IsForComputing(pci)});
  }
  return cards;
}

std::string CpuModel(hwloc_topology_t hwloc) {
  hwloc_obj_t package = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, 0);
  const auto info = [&](const char* name) {
    return absl::StripAsciiWhitespace(
        absl::NullSafeStringView(hwloc_obj_get_info_by_name(
            package != nullptr ? package : hwloc_get_root_obj(hwloc), name)));
  };
  if (info("CPUFamilyNumber").empty()) return std::string(info("CPUModel"));
  // Add the family and model numbers, because virtual machines report the same
  // name for whole generations of CPUs.
  return absl::StrCat(info("CPUModel"), " (family ", info("CPUFamilyNumber"),
                      ", model ", info("CPUModelNumber"), ")");
}

MachineRecord Summarize(hwloc_topology_t hwloc, const CpuSet& allowed,
                        double quota) {
  if (hwloc == nullptr) return {.usable_threads = 1};
  Topology topology = {.cores = CoresOf(hwloc, allowed),
                       .caches = CachesOf(hwloc),
                       .accelerators = AcceleratorsOf(hwloc),
                       .quota = quota,
                       .binds = true};
  for (hwloc_obj_t node : Objects(hwloc, HWLOC_OBJ_NUMANODE))
    topology.node_bytes.push_back(
        static_cast<int64_t>(node->attr->numanode.local_memory));
  const auto cores = static_cast<double>(std::ranges::count_if(
      topology.cores, [](const Core& core) { return !core.allowed.empty(); }));
  return {.cpu = CpuModel(hwloc),
          .packages = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PACKAGE),
          .cores = static_cast<int>(topology.cores.size()),
          .hardware_threads = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PU),
          .memory_bytes =
              static_cast<int64_t>(hwloc_get_root_obj(hwloc)->total_memory),
          .usable_threads = std::max(
              1, static_cast<int>(quota > 0 ? std::min(cores, quota) : cores)),
          .topology = std::move(topology)};
}

MachineRecord SummarizeForThisProcess(hwloc_topology_t hwloc) {
  MachineRecord machine =
      Summarize(hwloc, CpusOfProcess(getpid()), CpuQuota().value_or(0));
  machine.topology.binds = CanBind();
  return machine;
}

bool LoadWithDevices(hwloc_topology_t hwloc) {
  hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_PCI_DEVICE,
                                 HWLOC_TYPE_FILTER_KEEP_ALL);
  return hwloc_topology_load(hwloc) == 0;
}

}  // namespace

MachineRecord ReadThisMachine() {
  const Hwloc hwloc = NewHwloc();
  return SummarizeForThisProcess(LoadWithDevices(hwloc.get()) ? hwloc.get()
                                                              : nullptr);
}

int UsableThreads() {
  return SummarizeForThisProcess(SharedHwloc()).usable_threads;
}

int UsableThreadsWithinOmpLimit() {
  // The variable may be a list, with a number for each level of nesting.
  const std::string text = GetEnv({"OMP_NUM_THREADS"}).value_or("");
  int cap = 0;
  return absl::SimpleAtoi(text.substr(0, text.find(',')), &cap) && cap > 0
             ? std::min(cap, UsableThreads())
             : UsableThreads();
}

absl::StatusOr<MachineRecord> ReadMachine(const SyntheticMachine& machine) {
  const Hwloc hwloc = NewHwloc();
  const std::string& text = machine.description;
  const int error =
      text.starts_with('<')
          ? hwloc_topology_set_xmlbuffer(hwloc.get(), text.c_str(),
                                         static_cast<int>(text.size()) + 1)
          : hwloc_topology_set_synthetic(hwloc.get(), text.c_str());
  if (error != 0 || !LoadWithDevices(hwloc.get()))
    return absl::InvalidArgumentError("not a topology: " + text);
  if (!machine.fast.empty()) {
    const Bitmap fast = ToBitmap(machine.fast);
    const Bitmap slow = ToBitmap({});
    hwloc_bitmap_andnot(slow.get(), hwloc_get_root_obj(hwloc.get())->cpuset,
                        fast.get());
    hwloc_cpukinds_register(hwloc.get(), slow.get(), 0, 0, nullptr, 0);
    hwloc_cpukinds_register(hwloc.get(), fast.get(), 1, 0, nullptr, 0);
  }
  return Summarize(hwloc.get(), machine.allowed, machine.quota);
}

}  // namespace esmark::internal
