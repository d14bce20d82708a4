#ifndef ESMARK_ENGINE_DEVICE_DEVICE_H_
#define ESMARK_ENGINE_DEVICE_DEVICE_H_

#include <string>

#include "absl/status/statusor.h"
#include "c10/core/Device.h"

namespace esmark {

// Parses a name such as "cpu" or "cuda:1". A name that means nothing is
// InvalidArgument, and a device that this build or machine lacks is
// Unavailable.
absl::StatusOr<c10::Device> FindDevice(const std::string& name);

}  // namespace esmark

#endif  // ESMARK_ENGINE_DEVICE_DEVICE_H_
