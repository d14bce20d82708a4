#ifndef ESMARK_RESULT_RESULT_JSON_H_
#define ESMARK_RESULT_RESULT_JSON_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "result/result.h"

namespace esmark {

// Returns the text of result.json.
std::string SerializeResult(const Result& result);

// Ignores unknown fields, and refuses a newer schema.
absl::StatusOr<Result> ParseResult(std::string_view text);

}  // namespace esmark

#endif  // ESMARK_RESULT_RESULT_JSON_H_
