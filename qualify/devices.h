#ifndef ESMARK_QUALIFY_DEVICES_H_
#define ESMARK_QUALIFY_DEVICES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "qualify/bundle.h"
#include "qualify/request.h"

namespace esmark::internal::qualify {

// Runs `request` on all of `devices` at once, and returns their bundles in that
// order. Soaks start together. Unless the request sets a thread count, each
// accelerator gets one thread, and the CPU gets the rest.
std::vector<absl::StatusOr<Bundle>> RunOnDevices(
    const RunRequest& request, absl::Span<const std::string> devices);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_DEVICES_H_
