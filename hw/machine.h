#ifndef ESMARK_HW_MACHINE_H_
#define ESMARK_HW_MACHINE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "result/result.h"

namespace esmark {

// Describes this machine for the records of a run.
MachineRecord DescribeMachine();

// The memory that could be had without swapping and within the cgroup's limit,
// where the system tells.
std::optional<int64_t> AvailableMemoryBytes();

// Such as "Linux 6.1.0 x86_64".
std::string OperatingSystem();

}  // namespace esmark

#endif  // ESMARK_HW_MACHINE_H_
