#ifndef ESMARK_ENGINE_BACKENDS_H_
#define ESMARK_ENGINE_BACKENDS_H_

#include <memory>

#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"
#include "engine/options.h"

namespace esmark {

// Returns the backend that `options` ask for. `options.threads` must be set.
absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
    const EngineOptions& options);

}  // namespace esmark

#endif  // ESMARK_ENGINE_BACKENDS_H_
