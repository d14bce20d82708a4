#ifndef ESMARK_ENGINE_RUNTIME_BACKENDS_H_
#define ESMARK_ENGINE_RUNTIME_BACKENDS_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"
#include "engine/models/plan.h"
#include "engine/options.h"

namespace esmark {

// InvalidArgument or Unavailable, if no model could run as `options` ask.
absl::Status CheckBackendOptions(const EngineOptions& options);

// The most that one weight of `plan` takes on any device.
int BytesPerWeight(const ModelPlan& plan, const EngineOptions& options);

// Returns a backend for `plan` on `device`. Where `options` ask for a fast one
// and there is none, it is the reference one, as its notes() say.
// `options.threads` must be set.
absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
    const ModelPlan& plan, const std::string& device,
    const EngineOptions& options);

}  // namespace esmark

#endif  // ESMARK_ENGINE_RUNTIME_BACKENDS_H_
