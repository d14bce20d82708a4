#ifndef ESMARK_CLI_DELIVERY_H_
#define ESMARK_CLI_DELIVERY_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "qualify/request.h"

namespace esmark::internal::cli {

// Runs `request`, stores its result in `folder`, and prints the verdict. If
// `folder` is an empty path, a new folder is made. Returns the exit code.
absl::StatusOr<int> RunAndDeliver(qualify::RunRequest request,
                                  std::filesystem::path folder);

}  // namespace esmark::internal::cli

#endif  // ESMARK_CLI_DELIVERY_H_
