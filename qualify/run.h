// Carries out a whole run of `qualify`, `conform` or `bench`.

#ifndef ESMARK_QUALIFY_RUN_H_
#define ESMARK_QUALIFY_RUN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "qualify/bundle.h"
#include "qualify/request.h"

namespace esmark::internal::qualify {

// Returns the ids of the steps that the run would have. It does not download a
// pinned model.
absl::StatusOr<std::vector<std::string>> ListRun(const RunRequest& request);

// Runs `request`, and returns its bundle. Returns an error only for bad input
// or an internal failure. Missing weights, a broken subject and an interrupt
// are recorded in the bundle instead.
absl::StatusOr<Bundle> Run(const RunRequest& request);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_RUN_H_
