#include "engine/load/device_map.h"

#include <string>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/text/json.h"
#include "engine/device/device.h"

namespace esmark::internal {

absl::StatusOr<DeviceMap> DeviceMap::Parse(std::string_view json) {
  ABSL_ASSIGN_OR_RETURN(const JsonMembers members, ParseJsonMembers(json));
  if (members.empty()) return absl::InvalidArgumentError("it has no entry");
  DeviceMap map;
  absl::flat_hash_map<std::string, std::string>
      canonical;  // Few values, and many keys.
  for (const auto& [key, value] : members) {
    std::string& device = canonical[value];
    if (device.empty()) {
      ABSL_ASSIGN_OR_RETURN(device,
                            WithContext(DumpJson(key), CanonicalDevice(value)));
    }
    if (!map.Add(key, device))
      return absl::InvalidArgumentError(
          absl::StrCat(DumpJson(key), " is given two devices"));
  }
  return map;
}

bool DeviceMap::Add(const std::string& key, const std::string& device) {
  const auto [entry, is_new] = by_key_.try_emplace(key, device);
  if (!is_new) return entry->second == device;
  keys_.push_back(key);
  if (!absl::c_linear_search(devices_, device)) devices_.push_back(device);
  return true;
}

const std::string* DeviceMap::Find(std::string_view name) const {
  for (;; name = ParentOf(name)) {
    if (const auto found = by_key_.find(name); found != by_key_.end())
      return &found->second;
    if (name.empty()) return nullptr;
  }
}

}  // namespace esmark::internal
