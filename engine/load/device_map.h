#ifndef ESMARK_ENGINE_LOAD_DEVICE_MAP_H_
#define ESMARK_ENGINE_LOAD_DEVICE_MAP_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace esmark {

// Sends modules and tensors to devices, as accelerate's maps do.
class DeviceMap {
 public:
  static constexpr size_t kMaxBytes = 16 << 20;

  // Parses a JSON object whose values are names or indices of devices.
  static absl::StatusOr<DeviceMap> Parse(std::string_view json);

  // `device` is canonical. Returns false if `key` already has another.
  bool Add(const std::string& key, const std::string& device);

  // Returns the device of the longest key that `name` starts with, in whole
  // components, or null. The key "" covers every name.
  const std::string* Find(std::string_view name) const;

  // Whether a key other than "" covers `name`.
  bool Names(std::string_view name) const { return Find(name) != Find(""); }

  bool HasKey(std::string_view key) const { return by_key_.contains(key); }

  // Both are distinct, and in first-seen order.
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

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_DEVICE_MAP_H_
