// Devices by name. A canonical name is "cpu", or a kind and an index such as
// "cuda:0", so two names of one device compare equal.
//
// Every device but the CPU belongs to LibTorch, which these functions load only
// when they are asked about one.

#ifndef ESMARK_ENGINE_DEVICE_DEVICE_H_
#define ESMARK_ENGINE_DEVICE_DEVICE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/device/peak_rates.h"
#include "engine/kernels/precision.h"

namespace esmark {

inline constexpr char kCpu[] = "cpu";

// Loads a vendor's out-of-tree LibTorch backend, for the rest of the process.
// A file that is none is InvalidArgument.
absl::Status LoadPlugin(const std::string& path);

// Takes a name in any letter case, or the index of an accelerator. One that
// means nothing is InvalidArgument. The device need not be present.
absl::StatusOr<std::string> CanonicalDevice(std::string_view name);

// Unavailable if LibTorch or the machine lacks `device`, which is canonical.
absl::Status CheckPresent(const std::string& device);

// The canonical names of all that are present, by index. Unavailable if there
// is no LibTorch to ask, or if one that may have some cannot be loaded.
absl::StatusOr<std::vector<std::string>> Accelerators();

// An accelerator's free memory, and the most that this process has allocated on
// it, where its runtime tells.
std::optional<int64_t> FreeBytes(const std::string& device);
std::optional<int64_t> PeakBytes(const std::string& device);

// For the records, as far as they are told: "device_name", "device_memory",
// "driver", "pci_bus", "fp64", and LibTorch's switches such as "tf32". Nothing
// for the CPU.
std::map<std::string, std::string> DescribeDevice(const std::string& device);

// Times large matmuls in the dtype that the accelerator backend uses for
// `precision`, and large copies. That takes a few seconds, and leaves this
// process holding the device.
absl::StatusOr<PeakRates> MeasurePeakRates(const std::string& device,
                                           Precision precision);

}  // namespace esmark

#endif  // ESMARK_ENGINE_DEVICE_DEVICE_H_
