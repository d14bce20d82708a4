// Devices by name. A canonical name is "cpu", or a kind and an index such as
// "cuda:0", so two names of one device compare equal.

#ifndef ESMARK_ENGINE_DEVICE_DEVICE_H_
#define ESMARK_ENGINE_DEVICE_DEVICE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark {

inline constexpr char kCpu[] = "cpu";

// Loads a vendor's out-of-tree LibTorch back end, for the rest of the process.
// A file that is none is InvalidArgument.
absl::Status LoadPlugin(const std::string& path);

// Takes a name in any letter case, or the index of an accelerator. One that
// means nothing is InvalidArgument. The device need not be present.
absl::StatusOr<std::string> CanonicalDevice(std::string_view name);

// Unavailable if this build or machine lacks `device`, which is canonical.
absl::Status CheckPresent(const std::string& device);

// The canonical names of all that are present, by index.
std::vector<std::string> Accelerators();

// Where the device's runtime tells.
std::optional<int64_t> FreeBytes(const std::string& device);

}  // namespace esmark

#endif  // ESMARK_ENGINE_DEVICE_DEVICE_H_
