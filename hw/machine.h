// Identifies this machine, and reports its operating system and free memory.

#ifndef ESMARK_HW_MACHINE_H_
#define ESMARK_HW_MACHINE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "result/result.h"

namespace esmark::internal {

// Describes this machine for the records of a run.
MachineRecord DescribeMachine();

// Returns how much memory can be allocated without swapping or exceeding the
// cgroup's limit, or nullopt if the system does not report it.
std::optional<int64_t> AvailableMemoryBytes();

// Returns the system's name, release and architecture, such as "Linux 6.1.0
// x86_64".
std::string OperatingSystem();

}  // namespace esmark::internal

#endif  // ESMARK_HW_MACHINE_H_
