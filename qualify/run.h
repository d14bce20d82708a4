// A whole run of `qualify`, `conform` or `bench`.

#ifndef ESMARK_QUALIFY_RUN_H_
#define ESMARK_QUALIFY_RUN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "qualify/bundle.h"
#include "qualify/request.h"

namespace esmark::qualify {

// Returns the ids that a run would go through. A pinned model is not fetched.
absl::StatusOr<std::vector<std::string>> ListRun(const RunRequest& request);

// Fails only on bad input, or if esmark itself does. Missing weights, a broken
// subject and an interrupt are all records.
absl::StatusOr<Bundle> Run(const RunRequest& request);

}  // namespace esmark::qualify

#endif  // ESMARK_QUALIFY_RUN_H_
