// What a device that is present says of itself. Nothing here has run on CUDA or
// MPS.

#ifndef ESMARK_ENGINE_DEVICE_FACTS_H_
#define ESMARK_ENGINE_DEVICE_FACTS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace esmark {

bool HasFp64(const std::string& device);

// For the records, as far as they are told: "device_name", "device_memory",
// "driver", "pci_bus", "tf32" and "fp64". Nothing for the CPU.
std::map<std::string, std::string> DescribeDevice(const std::string& device);

// The most that this process has allocated on an accelerator, where its runtime
// tells.
std::optional<int64_t> PeakBytes(const std::string& device);

}  // namespace esmark

#endif  // ESMARK_ENGINE_DEVICE_FACTS_H_
