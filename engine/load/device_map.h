#ifndef ESMARK_ENGINE_LOAD_DEVICE_MAP_H_
#define ESMARK_ENGINE_LOAD_DEVICE_MAP_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace esmark::internal {

// Maps the names of modules and tensors to devices, like a device_map of
// Hugging Face's accelerate.
class DeviceMap {
 public:
  static constexpr size_t kMaxBytes = 16 << 20;

  // Parses a JSON object whose values are names or indices of devices.
  static absl::StatusOr<DeviceMap> Parse(std::string_view json);

  // Maps `key` to `device`, which must be a canonical name. Returns false if
  // `key` is already mapped to another device.
  bool Add(const std::string& key, const std::string& device);

  // Returns the device of the longest key that is a prefix of `name` in whole
  // dot-separated components, or null if there is none. The key "" covers every
  // name.
  const std::string* Find(std::string_view name) const;

  // Whether a key other than "" covers `name`.
  bool Names(std::string_view name) const { return Find(name) != Find(""); }

  bool HasKey(std::string_view key) const { return by_key_.contains(key); }

  // Each list is in order of first appearance, and has no duplicates.
  const std::vector<std::string>& keys() const { return keys_; }
  const std::vector<std::string>& devices() const { return devices_; }

 private:
  std::vector<std::string> keys_;
  std::vector<std::string> devices_;
  absl::flat_hash_map<std::string, std::string> by_key_;
};

// Returns `name` without its last component.
inline std::string_view ParentOf(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_DEVICE_MAP_H_
