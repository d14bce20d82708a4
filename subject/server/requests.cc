#include "subject/server/requests.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "base/text/json.h"
#include "subject/protocol/fields.h"
#include "subject/protocol/load_options.h"

namespace esmark::internal {

absl::Status ReadOptions(const Json& request, EngineOptions& options) {
  Labels labels;
  if (request.contains("options") && request["options"].is_object()) {
    for (const auto& [name, value] : request["options"].items()) {
      if (!value.is_null()) labels[name] = TextOf(value);
    }
  }
  if (labels.contains("batch_tokens") &&
      !absl::SimpleAtoi(labels["batch_tokens"], &options.batch_tokens)) {
    return absl::InvalidArgumentError("batch_tokens must be a whole number");
  }
  if (labels["idle_threads"] == "sleep")
    options.spin_time = std::chrono::seconds(0);
  if (labels["idle_threads"] == "spin")
    options.spin_time = std::chrono::milliseconds(200);
  return ApplyLoadOptions(labels, options);
}

absl::StatusOr<std::vector<Output>> ReadWanted(const Json& request) {
  ABSL_ASSIGN_OR_RETURN(const auto names,
                        Required<std::vector<std::string>>(request, "want"));
  std::vector<Output> wanted;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find(kOutputNames, name);
    if (found == kOutputNames.end())
      return absl::UnimplementedError("no output named " + name);
    wanted.push_back(static_cast<Output>(found - kOutputNames.begin()));
  }
  return wanted;
}

}  // namespace esmark::internal
