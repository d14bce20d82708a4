#include "engine/load/memory_limits.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/text/json.h"
#include "engine/device/device.h"
#include "engine/module/loader.h"

namespace esmark::internal {
namespace {

// The fraction of a device's free memory that weights may fill. The rest is
// left for activations.
constexpr double kUsableShare = 0.9;

absl::StatusOr<int64_t> ParseSize(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>({
      {"", 1},
      {"B", 1},
      {"KB", 1e3},
      {"MB", 1e6},
      {"GB", 1e9},
      {"TB", 1e12},
      {"KiB", 0x1p10},
      {"MiB", 0x1p20},
      {"GiB", 0x1p30},
      {"TiB", 0x1p40},
  });
  text = absl::StripAsciiWhitespace(text);
  const size_t digits = text.find_last_of("0123456789") + 1;
  const std::string_view unit = absl::StripAsciiWhitespace(text.substr(digits));
  if (unit.size() == 2 && unit.back() == 'b') {
    return absl::InvalidArgumentError(
        absl::StrCat(DumpJson(text),
                     " is ambiguous, since accelerate reads a small b as bits; "
                     "write GB or GiB"));
  }
  double number = 0;
  for (const auto& [name, bytes] : kUnits) {
    if (absl::EqualsIgnoreCase(unit, name) &&
        absl::SimpleAtod(text.substr(0, digits), &number) && number >= 0) {
      return static_cast<int64_t>(std::min(number * bytes, 0x1p62));
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat(DumpJson(text), " is not a size, such as 500MB or 10GiB"));
}

// Returns no accelerators, and no error, if there is no LibTorch, so that an
// automatic map still works without it.
absl::StatusOr<std::vector<std::string>> AcceleratorsToFill() {
  if (LacksLibTorch()) return std::vector<std::string>();
  return Accelerators();
}

absl::StatusOr<JsonMembers> SizesByDevice(std::string_view text) {
  if (text.starts_with('{')) return ParseJsonMembers(text);
  JsonMembers sizes;
  if (!absl::StrContains(text, '=')) {
    ABSL_ASSIGN_OR_RETURN(const auto accelerators, AcceleratorsToFill());
    for (const std::string& device : accelerators)
      sizes.emplace_back(device, text);
    if (sizes.empty()) sizes.emplace_back(kCpu, text);
    return sizes;
  }
  for (const std::string_view item :
       absl::StrSplit(text, absl::ByAnyChar(",;"), absl::SkipWhitespace())) {
    sizes.push_back(absl::StrSplit(item, absl::MaxSplits('=', 1)));
  }
  return sizes;
}

absl::StatusOr<std::vector<MemoryLimit>> FreeMemory() {
  ABSL_ASSIGN_OR_RETURN(const auto accelerators, AcceleratorsToFill());
  std::vector<MemoryLimit> limits;
  for (const std::string& device : accelerators) {
    const std::optional<int64_t> free = FreeBytes(device);
    limits.push_back(
        {device,
         free ? static_cast<int64_t>(kUsableShare * static_cast<double>(*free))
              : MemoryLimit::kNone});
  }
  limits.push_back({kCpu});
  return limits;
}

}  // namespace

absl::StatusOr<std::vector<MemoryLimit>> ParseMemoryLimits(
    std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.empty()) return FreeMemory();
  ABSL_ASSIGN_OR_RETURN(const JsonMembers sizes, SizesByDevice(text));
  std::vector<MemoryLimit> limits;
  for (const auto& [name, size] : sizes) {
    ABSL_ASSIGN_OR_RETURN(const std::string device, CanonicalDevice(name));
    if (std::ranges::count(limits, device, &MemoryLimit::device) > 0)
      return absl::InvalidArgumentError(device + " is given twice");
    ABSL_ASSIGN_OR_RETURN(const int64_t bytes, ParseSize(size));
    limits.push_back({device, bytes});
  }
  if (limits.empty()) return absl::InvalidArgumentError("it names no device");
  std::ranges::sort(limits, {}, [](const MemoryLimit& limit) {
    return std::tuple(limit.device == kCpu, limit.device.size(), limit.device);
  });
  return limits;
}

}  // namespace esmark::internal
