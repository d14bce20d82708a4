// Chooses and creates the backend that runs a model on a device.

#ifndef ESMARK_ENGINE_RUNTIME_BACKENDS_H_
#define ESMARK_ENGINE_RUNTIME_BACKENDS_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"
#include "engine/models/plan.h"
#include "engine/options.h"

namespace esmark::internal {

// Returns an error if no model could run with `options`: InvalidArgument for a
// bad value, Unavailable for an instruction set that this machine lacks, or
// Unimplemented for a precision that the reference backend lacks.
absl::Status CheckBackendOptions(const EngineOptions& options);

// Returns the most bytes that one weight of `plan` takes on any device.
int BytesPerWeight(const ModelPlan& plan, const EngineOptions& options);

// Returns a backend for `plan` on `device`. If `options` ask for a fast backend
// and none implements `plan`, returns the reference backend, whose notes() say
// which it is. `options.threads` must be set.
absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
    const ModelPlan& plan, const std::string& device,
    const EngineOptions& options);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_RUNTIME_BACKENDS_H_
