#ifndef ESMARK_ENGINE_MODELS_CONFIG_READER_H_
#define ESMARK_ENGINE_MODELS_CONFIG_READER_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "nlohmann/json_fwd.hpp"

namespace esmark {

// Reads the fields of transformers' config.json, where null stands for a field
// that is not set. A bad field gives a harmless value, and the first such error
// is kept for status().
class ConfigReader {
 public:
  // Far above ESM-2 15B, and low enough that no product of two sizes overflows.
  static constexpr int kMaxSize = 1 << 15;
  static constexpr int kMaxVocabulary = 1 << 20;

  // `json` must outlive this.
  explicit ConfigReader(const nlohmann::json& json) : json_(json) {}

  // Without a fallback, the field must be set.
  int Integer(const char* name, int least, int most,
              std::optional<int> fallback = std::nullopt);
  int Size(const char* name, std::optional<int> fallback = std::nullopt) {
    return Integer(name, 1, kMaxSize, fallback);
  }

  double Number(const char* name, double fallback);  // Not negative.
  bool Flag(const char* name, bool fallback);
  std::string Text(const char* name, const std::string& fallback);

  bool Has(const char* name) const;

  // Calls `read` on the fields of an object within this one, if it is set.
  void Within(const char* name, absl::FunctionRef<void(ConfigReader&)> read);

  // Returns the first of a list of texts, or "".
  std::string FirstText(const char* name);

  // Returns the number of items in a list or an object.
  int Count(const char* name);

  void Require(bool condition, std::string_view complaint);

  const absl::Status& status() const { return status_; }

 private:
  template <typename T>
  T Field(const char* name, const T& fallback);

  const nlohmann::json& json_;
  absl::Status status_;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_CONFIG_READER_H_
