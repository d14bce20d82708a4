#include "hw/rapl.h"

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace esmark::internal {
namespace {

template <typename Value>
std::optional<Value> ReadAttribute(const std::filesystem::path& file) {
  Value value;
  if (std::ifstream(file) >> value) return value;
  return std::nullopt;
}

// Returns the name of each zone, keyed by its id, such as "0" or "0:1". AMD's
// zones are called intel-rapl too. The intel-rapl-mmio zones are skipped
// because they would count a package twice.
std::map<std::string, std::string> ListZones(
    const std::filesystem::path& powercap) {
  std::map<std::string, std::string> zones;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(powercap, ignored)) {
    const std::string folder = entry.path().filename();
    if (std::string_view id = folder; absl::ConsumePrefix(&id, "intel-rapl:"))
      zones.emplace(
          id, ReadAttribute<std::string>(entry.path() / "name").value_or(""));
  }
  return zones;
}

}  // namespace

absl::StatusOr<RaplCounter> RaplCounter::Open(
    const std::filesystem::path& powercap) {
  RaplCounter rapl;
  for (const auto& [id, name] : ListZones(powercap)) {
    // "core" and "uncore" are parts of a package, and "psys" includes it.
    const bool is_package = name.starts_with("package");
    if (!is_package && name != "dram") continue;
    const std::filesystem::path folder = powercap / ("intel-rapl:" + id);
    const auto range = ReadAttribute<int64_t>(folder / "max_energy_range_uj");
    const auto now = ReadAttribute<int64_t>(folder / "energy_uj");
    if (!range || !now) {
      return absl::UnavailableError(absl::StrCat(
          "the RAPL counter in ", folder.string(),
          " cannot be read; since Linux 5.10 that takes root, unless an "
          "administrator changes the mode of energy_uj"));
    }
    const auto parent = ReadAttribute<std::string>(
        powercap / ("intel-rapl:" + id.substr(0, id.find(':'))) / "name");
    rapl.zones_.push_back(
        {is_package ? name : absl::StrCat(parent.value_or(id), "/", name),
         folder / "energy_uj", *range, *now});
  }
  if (!rapl.zones_.empty()) return rapl;
  return absl::UnavailableError(
      absl::StrCat(powercap.string(),
                   " has no RAPL counters, as is usual in a virtual machine"));
}

std::vector<std::string> RaplCounter::Domains() const {
  std::vector<std::string> names;
  names.reserve(zones_.size());
  for (const Zone& zone : zones_) names.push_back(zone.name);
  return names;
}

double RaplCounter::ReadJoules() {
  for (Zone& zone : zones_) {
    const auto now = ReadAttribute<int64_t>(zone.counter);
    if (!now) return joules_ = NAN;
    const int64_t rise = *now - std::exchange(zone.last, *now);
    joules_ += 1e-6 * static_cast<double>(rise < 0 ? rise + zone.range : rise);
  }
  return joules_;
}

}  // namespace esmark::internal
