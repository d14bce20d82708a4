#ifndef ESMARK_RESULT_RESULT_JSON_H_
#define ESMARK_RESULT_RESULT_JSON_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "result/result.h"

namespace esmark::internal {

// Returns the text of result.json.
std::string SerializeResult(const Result& result);

// Returns JSON with only the "machine" and "findings" fields of result.json, as
// `esmark doctor` prints it.
std::string SerializeFindings(const MachineRecord& machine,
                              const std::vector<Finding>& findings);

// Parses the text of result.json, ignoring unknown fields. Returns
// InvalidArgument if it is malformed or has a newer schema.
absl::StatusOr<Result> ParseResult(std::string_view text);

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_RESULT_JSON_H_
