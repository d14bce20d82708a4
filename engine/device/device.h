// Looks up and queries devices by name. A canonical name is "cpu", or a device
// type and an index such as "cuda:0", so each device has exactly one.
//
// Every device other than the CPU is reached through LibTorch, which these
// functions load only when they are asked about such a device.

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

namespace esmark::internal {

inline constexpr char kCpu[] = "cpu";

// Loads a vendor's out-of-tree LibTorch backend, for the rest of the process.
// Returns InvalidArgument if the file cannot be loaded or registers no backend.
absl::Status LoadPlugin(const std::string& path);

// Returns the canonical form of `name`, which is a device name in any letter
// case, or the index of an accelerator. Returns InvalidArgument if the name is
// unknown. The device need not be present.
absl::StatusOr<std::string> CanonicalDevice(std::string_view name);

// Returns Unavailable if LibTorch does not support `device`, or the machine
// does not have it. `device` must be a canonical name.
absl::Status CheckPresent(const std::string& device);

// Returns the canonical names of the accelerators that are present, in index
// order. Returns Unavailable if there is no LibTorch, or if a LibTorch that may
// support accelerators cannot be loaded.
absl::StatusOr<std::vector<std::string>> Accelerators();

// These return an accelerator's free memory, and this process's peak allocation
// on it. They return nullopt for the CPU, or if the device's runtime does not
// report the value.
std::optional<int64_t> FreeBytes(const std::string& device);
std::optional<int64_t> PeakBytes(const std::string& device);

// Returns the properties of `device` to record in a result, as far as its
// runtime reports them: "device_name", "device_memory", "driver", "pci_bus",
// "fp64", and LibTorch's settings such as "tf32". The map is empty for the CPU.
std::map<std::string, std::string> DescribeDevice(const std::string& device);

// Measures peak rates by timing large copies, and large matmuls in the dtype
// that the accelerator backend uses for `precision`. This takes a few seconds,
// and the process keeps the device open afterwards.
absl::StatusOr<PeakRates> MeasurePeakRates(const std::string& device,
                                           Precision precision);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_DEVICE_DEVICE_H_
