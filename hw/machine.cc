#include "hw/machine.h"

#include <sys/utsname.h>

#include <cstdint>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/sha256.h"
#include "hw/cgroup.h"
#include "hw/topology.h"

namespace esmark {
namespace {

utsname SystemNames() {
  utsname names = {};
  uname(&names);
  return names;
}

}  // namespace

MachineRecord DescribeMachine() {
  const Topology topology = Topology::OfThisMachine();
  // Each kernel reserves another amount of memory, so whole GiB are hashed.
  const int64_t gibibytes = (topology.memory_bytes >> 30) + 1;
  const std::string hardware = absl::StrJoin(
      std::tie(topology.cpu_model, topology.packages, topology.cores,
               topology.hardware_threads, gibibytes),
      "/");
  return {
      .host = SystemNames().nodename,
      .fingerprint = Sha256(hardware).substr(0, 16),
      .cpu = topology.cpu_model,
      .packages = topology.packages,
      .cores = topology.cores,
      .hardware_threads = topology.hardware_threads,
      .memory_bytes = topology.memory_bytes,
      .usable_threads = ThreadBudget(topology, CpuQuota()),
  };
}

std::string OperatingSystem() {
  const utsname names = SystemNames();
  return absl::StrCat(names.sysname, " ", names.release, " ", names.machine);
}

}  // namespace esmark
