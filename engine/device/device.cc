#include "engine/device/device.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ATen/DeviceAccelerator.h"
#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "c10/core/Device.h"

namespace esmark {
namespace {

// LibTorch keeps an index in 8 bits, and would wrap a larger one around.
constexpr int kMaxIndex = 127;

std::optional<c10::DeviceType> KindNamed(const std::string& name) {
  try {
    return c10::Device(name).type();
  } catch (const c10::Error&) {
    return std::nullopt;
  }
}

}  // namespace

absl::Status LoadPlugin(const std::string& path) {
  if (dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_GLOBAL) ==
      nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot load the plug-in: ", dlerror()));
  }
  if (c10::is_privateuse1_backend_registered()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(path, " registers no LibTorch back end"));
}

absl::StatusOr<std::string> CanonicalDevice(std::string_view name) {
  std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
  if (text == "disk" || text == "meta") {
    return absl::InvalidArgumentError(absl::StrCat(
        "\"", text,
        "\" is not supported: every tensor must be in a device's memory"));
  }
  if (!text.empty() && std::ranges::all_of(text, absl::ascii_isdigit)) {
    const c10::DeviceType type =
        at::accelerator::getAccelerator().value_or(c10::kCUDA);
    text =
        absl::StrCat(c10::DeviceTypeName(type, /*lower_case=*/true), ":", text);
  }
  const std::vector<std::string> parts =
      absl::StrSplit(text, absl::MaxSplits(':', 1));
  int index = 0;
  const bool indexed =
      parts.size() == 1 ||
      (absl::SimpleAtoi(parts[1], &index) && index >= 0 && index <= kMaxIndex);
  if (const std::optional<c10::DeviceType> kind = KindNamed(parts[0]);
      kind && indexed) {
    return *kind == c10::kCPU
               ? kCpu
               : c10::Device(*kind, static_cast<c10::DeviceIndex>(index)).str();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown device \"", absl::CHexEscape(name),
      "\"; try cpu, cuda, cuda:1 or mps, or name its back end with --plugin"));
}

absl::Status CheckPresent(const std::string& device) {
  const std::vector<std::string> present = Accelerators();
  if (device == kCpu || absl::c_linear_search(present, device))
    return absl::OkStatus();
  if (at::accelerator::getAccelerator() != c10::Device(device).type()) {
    return absl::UnavailableError(absl::StrCat(
        "no device ", device, ": this build's LibTorch does not support it"));
  }
  return absl::UnavailableError(absl::StrCat(
      "no device ", device, ": this machine has ", present.size()));
}

std::vector<std::string> Accelerators() {
  std::vector<std::string> names;
  if (const auto type = at::accelerator::getAccelerator()) {
    for (c10::DeviceIndex i = 0; i < at::accelerator::deviceCount(); ++i)
      names.push_back(c10::Device(*type, i).str());
  }
  return names;
}

std::optional<int64_t> FreeBytes(const std::string& device) {
  const c10::Device parsed(device);
  if (parsed.is_cpu()) return std::nullopt;
  try {
    return at::accelerator::getMemoryInfo(parsed.index()).first;
  } catch (const c10::Error&) {
    return std::nullopt;
  }
}

}  // namespace esmark
