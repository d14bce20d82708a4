// The devices that this build of esmark can see, with a plug-in's.

#ifndef ESMARK_SUBJECT_DEVICES_H_
#define ESMARK_SUBJECT_DEVICES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/options.h"

namespace esmark {

// How many accelerators are of the kind of `options.device`.
int CountDevicesLike(const EngineOptions& options);

// Whether `device` is "all", or a list such as "cuda:0,cuda:1".
bool NamesSeveralDevices(std::string_view device);

// The devices that such an `options.device` stands for. "all" is the CPU and
// every accelerator.
absl::StatusOr<std::vector<std::string>> ListDevices(
    const EngineOptions& options);

// Returns N if `device` is any name of cuda:N.
std::optional<int> CudaIndexOf(const std::string& device);

// Such as "cuda:2" for "cuda:0" and 2.
std::string DeviceAt(std::string_view device, int index);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_DEVICES_H_
