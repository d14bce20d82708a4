#ifndef ESMARK_ENGINE_MODELS_CONFIG_READER_H_
#define ESMARK_ENGINE_MODELS_CONFIG_READER_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "nlohmann/json_fwd.hpp"

namespace esmark::internal {

// Reads the fields of transformers' config.json, treating null as not set.
// Reading an invalid field returns a placeholder value and records an error, so
// callers can read every field and then check status(), which has the first
// error.
class ConfigReader {
 public:
  // These limits are far above the sizes of ESM-2 15B, and low enough that
  // multiplying two sizes cannot overflow.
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

  // If the field `name` is set, calls `read` with a reader for that nested
  // object.
  void Within(const char* name, absl::FunctionRef<void(ConfigReader&)> read);

  // Returns the first string in the list `name`, or "" if there is none.
  std::string FirstText(const char* name);

  // Returns the number of items in a list or an object.
  int Count(const char* name);

  // Records `complaint` as an InvalidArgument error unless `condition` holds.
  void Require(bool condition, std::string_view complaint);

  const absl::Status& status() const { return status_; }

 private:
  template <typename T>
  T Field(const char* name, const T& fallback);

  const nlohmann::json& json_;
  absl::Status status_;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_CONFIG_READER_H_
