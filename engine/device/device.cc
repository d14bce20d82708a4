#include "engine/device/device.h"

#include <algorithm>
#include <string>

#include "ATen/DeviceAccelerator.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace esmark {

absl::StatusOr<c10::Device> FindDevice(const std::string& name) {
  c10::Device device = c10::kCPU;
  try {
    device = c10::Device(absl::AsciiStrToLower(name));
  } catch (const c10::Error&) {
    return absl::InvalidArgumentError(absl::StrCat(
        "unknown device \"", name, "\"; try cpu, cuda, cuda:1 or mps"));
  }
  if (device.is_cpu()) return c10::Device(c10::kCPU);
  if (at::accelerator::getAccelerator() != device.type()) {
    return absl::UnavailableError(absl::StrCat(
        "no device ", name, ": this build's LibTorch does not support it"));
  }
  const c10::DeviceIndex count = at::accelerator::deviceCount();
  if (std::max<c10::DeviceIndex>(device.index(), 0) >= count) {
    return absl::UnavailableError(
        absl::StrCat("no device ", name, ": this machine has ", +count));
  }
  return device;
}

}  // namespace esmark
