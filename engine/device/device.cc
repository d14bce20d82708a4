#include "engine/device/device.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/module/loader.h"

namespace esmark::internal {
namespace {

// LibTorch stores a device index in 8 bits, so a larger one would wrap around.
constexpr int kMaxIndex = 127;

constexpr auto kUsualKinds = std::to_array<std::string_view>(
    {"cuda", "hip", "hpu", "mps", "mtia", "xla", "xpu"});

// Returns false if `libtorch` certainly has no accelerators. This check avoids
// loading LibTorch just to ask, which takes longer than loading a small model
// and uses hundreds of megabytes.
bool MayHaveAccelerators(
    [[maybe_unused]] const LibTorchInstallation& libtorch) {
  if (LoadedLibTorch() != nullptr) return true;
#ifdef __APPLE__
  return true;  // MPS is a part of libtorch_cpu.
#else
  const auto has = [&](const char* library) {
    std::error_code error;
    return std::filesystem::exists(libtorch.Library(library), error);
  };
  return has("torch_hip") || has("torch_xpu") ||
         (has("torch_cuda") && dlopen("libcuda.so.1", RTLD_LAZY) != nullptr);
#endif
}

// Returns the LibTorch module that handles `device`, or null for the CPU. The
// module is already loaded, because an accelerator's canonical name came from
// it.
const LibTorchModule* OwnerOf(const std::string& device) {
  return device == kCpu ? nullptr : LoadedLibTorch();
}

}  // namespace

absl::Status LoadPlugin(const std::string& path) {
  // Load the chosen LibTorch first. Otherwise the plug-in would bring in
  // whichever LibTorch it was linked to.
  ABSL_ASSIGN_OR_RETURN(const LibTorchModule* libtorch, LoadLibTorch());
  if (dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_GLOBAL) ==
      nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot load the plug-in: ", dlerror()));
  }
  if (libtorch->HasPlugin()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(path, " registers no LibTorch back end"));
}

absl::StatusOr<std::string> CanonicalDevice(std::string_view name) {
  const std::string text =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
  if (text == "disk" || text == "meta") {
    return absl::InvalidArgumentError(absl::StrCat(
        "\"", text,
        "\" is not supported: every tensor must be in a device's memory"));
  }
  absl::Status unknown = absl::InvalidArgumentError(absl::StrCat(
      "unknown device \"", absl::CHexEscape(name),
      "\"; try cpu, cuda, cuda:1 or mps, or name its back end with "
      "EngineOptions::plugin"));
  const bool is_index = std::ranges::all_of(text, absl::ascii_isdigit);
  const std::vector<std::string> parts =
      absl::StrSplit(is_index ? ":" + text : text, absl::MaxSplits(':', 1));
  int index = 0;
  if (parts.size() > 1 &&
      !(absl::SimpleAtoi(parts[1], &index) && index >= 0 && index <= kMaxIndex))
    return unknown;
  if (parts[0] == kCpu) return kCpu;

  const absl::StatusOr<const LibTorchModule*> loaded = LoadLibTorch();
  if (!loaded.ok()) {
    // Report the missing LibTorch only for a plausible name, since installing
    // it would not fix a typo.
    return is_index || absl::c_linear_search(kUsualKinds, parts[0])
               ? loaded.status()
               : unknown;
  }
  const LibTorchModule* libtorch = *loaded;
  const std::optional<std::string> kind =
      is_index ? libtorch->AcceleratorKind().value_or("cuda")
               : libtorch->FindDeviceKind(parts[0]);
  if (!kind) return unknown;
  return absl::StrCat(*kind, ":", index);
}

absl::Status CheckPresent(const std::string& device) {
  if (device == kCpu) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const LibTorchModule* libtorch, LoadLibTorch());
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> present, Accelerators());
  if (absl::c_linear_search(present, device)) return absl::OkStatus();
  if (libtorch->AcceleratorKind() != device.substr(0, device.find(':'))) {
    return absl::UnavailableError(absl::StrCat(
        "no device ", device,
        ": this LibTorch does not support it; name one that does with "
        "EngineOptions::libtorch"));
  }
  return absl::UnavailableError(absl::StrCat(
      "no device ", device, ": this machine has ", present.size()));
}

absl::StatusOr<std::vector<std::string>> Accelerators() {
  std::vector<std::string> names;
  ABSL_ASSIGN_OR_RETURN(const LibTorchInstallation* chosen, SelectedLibTorch());
  if (!MayHaveAccelerators(*chosen)) return names;
  ABSL_ASSIGN_OR_RETURN(const LibTorchModule* libtorch, LoadLibTorch());
  if (const std::optional<std::string> kind = libtorch->AcceleratorKind()) {
    for (int i = 0; i < libtorch->CountAccelerators(); ++i)
      names.push_back(absl::StrCat(*kind, ":", i));
  }
  return names;
}

std::optional<int64_t> FreeBytes(const std::string& device) {
  const LibTorchModule* libtorch = OwnerOf(device);
  return libtorch != nullptr ? libtorch->FreeBytes(device) : std::nullopt;
}

std::optional<int64_t> PeakBytes(const std::string& device) {
  const LibTorchModule* libtorch = OwnerOf(device);
  return libtorch != nullptr ? libtorch->PeakBytes(device) : std::nullopt;
}

std::map<std::string, std::string> DescribeDevice(const std::string& device) {
  const LibTorchModule* libtorch = OwnerOf(device);
  if (libtorch == nullptr) return {};
  return libtorch->DescribeDevice(device);
}

absl::StatusOr<PeakRates> MeasurePeakRates(const std::string& device,
                                           Precision precision) {
  ABSL_RETURN_IF_ERROR(CheckPresent(device));
  ABSL_ASSIGN_OR_RETURN(const LibTorchModule* libtorch, LoadLibTorch());
  return libtorch->MeasurePeakRates(device, DtypeFor(precision));
}

}  // namespace esmark::internal
