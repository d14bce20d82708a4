#include "hw/machine.h"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/process/environment.h"
#include "base/sha256.h"
#include "hw/cgroup.h"
#include "hw/topology.h"

namespace esmark::internal {
namespace {

utsname SystemNames() {
  utsname names = {};
  uname(&names);
  return names;
}

}  // namespace

MachineRecord DescribeMachine() {
  MachineRecord machine = ReadThisMachine();
  const int64_t gibibytes = machine.memory_gibibytes();
  const std::string hardware =
      absl::StrJoin(std::tie(machine.cpu, machine.packages, machine.cores,
                             machine.hardware_threads, gibibytes),
                    "/");
  // Prefer Slurm's name for the node. A job's node list uses those names, which
  // can differ from the host names.
  machine.host = GetEnv({"SLURMD_NODENAME"}).value_or(SystemNames().nodename);
  machine.fingerprint = Sha256(hardware).substr(0, 16);
  return machine;
}

std::optional<int64_t> AvailableMemoryBytes() {
  std::ifstream memory("/proc/meminfo");
  for (std::string word; memory >> word;) {
    if (int64_t kibibytes = 0; word == "MemAvailable:" && memory >> kibibytes)
      return std::min(kibibytes * 1024, MemoryHeadroom().value_or(INT64_MAX));
  }
  return std::nullopt;
}

std::string OperatingSystem() {
  const utsname names = SystemNames();
  return absl::StrCat(names.sysname, " ", names.release, " ", names.machine);
}

}  // namespace esmark::internal
