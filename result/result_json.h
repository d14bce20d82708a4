#ifndef ESMARK_RESULT_RESULT_JSON_H_
#define ESMARK_RESULT_RESULT_JSON_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "result/result.h"

namespace esmark {

// Returns the text of result.json.
std::string SerializeResult(const Result& result);

// The same two fields alone, as `doctor` prints them.
std::string SerializeFindings(const MachineRecord& machine,
                              const std::vector<Finding>& findings);

// Ignores unknown fields, and refuses a newer schema.
absl::StatusOr<Result> ParseResult(std::string_view text);

}  // namespace esmark

#endif  // ESMARK_RESULT_RESULT_JSON_H_
