// Lists and names the devices that this build of esmark can see, including
// those of a plug-in.

#ifndef ESMARK_SUBJECT_DEVICES_H_
#define ESMARK_SUBJECT_DEVICES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/options.h"

namespace esmark::internal {

// Returns how many accelerators are of the same kind as `options.device`, or
// zero if that is the CPU.
int CountDevicesLike(const EngineOptions& options);

// Returns whether `device` is "all", or a list such as "cuda:0,cuda:1".
bool NamesSeveralDevices(std::string_view device);

// Expands `options.device` into a list of devices. "all" means the CPU and
// every accelerator. Returns InvalidArgument if a device is named twice.
absl::StatusOr<std::vector<std::string>> ListDevices(
    const EngineOptions& options);

// Returns N if `device` is any name of cuda:N.
std::optional<int> CudaIndexOf(const std::string& device);

// Returns the device of the same kind with another index: "cuda:0" and 2 give
// "cuda:2".
std::string DeviceAt(std::string_view device, int index);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_DEVICES_H_
