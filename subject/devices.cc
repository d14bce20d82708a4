#include "subject/devices.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/device/device.h"
#include "result/result.h"

namespace esmark::internal {
namespace {

absl::Status LoadAnyPlugin(const EngineOptions& options) {
  return options.plugin.empty() ? absl::OkStatus() : LoadPlugin(options.plugin);
}

}  // namespace

int CountDevicesLike(const EngineOptions& options) {
  const std::string kind = KindOfDevice(options.device);
  // If the plug-in fails to load, the subject will report the reason later.
  if (kind == kCpu || !LoadAnyPlugin(options).ok()) return 0;
  return static_cast<int>(std::ranges::count(
      Accelerators().value_or(std::vector<std::string>()), kind, KindOfDevice));
}

bool NamesSeveralDevices(std::string_view device) {
  return absl::EqualsIgnoreCase(device, "all") ||
         absl::StrContains(device, ',');
}

absl::StatusOr<std::vector<std::string>> ListDevices(
    const EngineOptions& options) {
  ABSL_RETURN_IF_ERROR(LoadAnyPlugin(options));
  std::vector<std::string> devices;
  if (absl::EqualsIgnoreCase(options.device, "all")) {
    ABSL_ASSIGN_OR_RETURN(devices, Accelerators());
    devices.insert(devices.begin(), kCpu);
    return devices;
  }
  for (const std::string_view name : absl::StrSplit(options.device, ',')) {
    ABSL_ASSIGN_OR_RETURN(std::string device, CanonicalDevice(name));
    if (absl::c_linear_search(devices, device))
      return absl::InvalidArgumentError(
          absl::StrCat("--device names ", device, " twice"));
    devices.push_back(std::move(device));
  }
  return devices;
}

std::optional<int> CudaIndexOf(const std::string& device) {
  const std::string name = CanonicalDevice(device).value_or("");
  std::string_view digits = name;
  if (int index = 0;
      absl::ConsumePrefix(&digits, "cuda:") && absl::SimpleAtoi(digits, &index))
    return index;
  return std::nullopt;
}

std::string DeviceAt(std::string_view device, int index) {
  return absl::StrCat(KindOfDevice(device), ":", index);
}

}  // namespace esmark::internal
