// Reads the fields of the protocol's requests.

#ifndef ESMARK_SUBJECT_SERVER_REQUESTS_H_
#define ESMARK_SUBJECT_SERVER_REQUESTS_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text/json.h"
#include "engine/options.h"
#include "engine/outputs.h"

namespace esmark::internal {

// Applies the `options` of a `load` request to `options`. Returns
// InvalidArgument if a value cannot be parsed.
absl::Status ReadOptions(const Json& request, EngineOptions& options);

// Returns the outputs that the request's `want` field names, or Unimplemented
// if a name is unknown.
absl::StatusOr<std::vector<Output>> ReadWanted(const Json& request);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_SERVER_REQUESTS_H_
