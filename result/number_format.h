#ifndef ESMARK_RESULT_NUMBER_FORMAT_H_
#define ESMARK_RESULT_NUMBER_FORMAT_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "engine/kernels/precision.h"

namespace esmark::internal {

// The numeric format that a subject is asked to compute in. It is normally a
// Precision. In an open benchmark (--open), which measures errors without
// judging them, it may be any name that the subject knows, such as "int4".
class NumberFormat {
 public:
  // Creates an empty format, which means that none is specified.
  NumberFormat() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): every precision is a format.
  NumberFormat(Precision precision) : name_(Name(precision)) {}
  explicit NumberFormat(std::string name) : name_(std::move(name)) {}

  bool empty() const { return name_.empty(); }
  const std::string& name() const { return name_; }

  std::optional<Precision> precision() const {
    const absl::StatusOr<Precision> parsed = ParsePrecision(name_);
    return parsed.ok() ? std::optional(*parsed) : std::nullopt;
  }

  bool operator==(const NumberFormat&) const = default;

 private:
  std::string name_;
};

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_NUMBER_FORMAT_H_
