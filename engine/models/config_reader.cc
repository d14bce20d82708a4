#include "engine/models/config_reader.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/text/json.h"

namespace esmark::internal {

template <typename T>
T ConfigReader::Field(const char* name, const T& fallback) {
  if (!Has(name)) return fallback;
  const absl::StatusOr<T> value = FromJson<T>(json_[name]);
  status_.Update(WithContext(name, value.status()));
  return value.value_or(fallback);
}

int ConfigReader::Integer(const char* name, int least, int most,
                          std::optional<int> fallback) {
  const Json value = Field(name, fallback ? Json(*fallback) : Json());
  const bool fits =
      value.is_number_integer() && value >= least && value <= most;
  Require(fits, absl::StrCat(name, " must be a whole number from ", least,
                             " to ", most));
  return fits ? value.get<int>() : least;
}

double ConfigReader::Number(const char* name, double fallback) {
  const double value = Field(name, fallback);
  Require(value >= 0, absl::StrCat(name, " must not be negative"));
  return value;
}

bool ConfigReader::Flag(const char* name, bool fallback) {
  return Field(name, fallback);
}

std::string ConfigReader::Text(const char* name, const std::string& fallback) {
  return Field(name, fallback);
}

bool ConfigReader::Has(const char* name) const {
  return json_.contains(name) && !json_[name].is_null();
}

void ConfigReader::Within(const char* name,
                          absl::FunctionRef<void(ConfigReader&)> read) {
  if (!Has(name)) return;
  Require(json_[name].is_object(), absl::StrCat(name, " must be an object"));
  ConfigReader inner(json_[name]);
  read(inner);
  status_.Update(WithContext(name, inner.status()));
}

std::string ConfigReader::FirstText(const char* name) {
  const std::vector<std::string> texts =
      Field(name, std::vector<std::string>());
  return texts.empty() ? "" : texts.front();
}

int ConfigReader::Count(const char* name) {
  return static_cast<int>(Field(name, Json()).size());
}

void ConfigReader::Require(bool condition, std::string_view complaint) {
  if (!condition) status_.Update(absl::InvalidArgumentError(complaint));
}

}  // namespace esmark::internal
