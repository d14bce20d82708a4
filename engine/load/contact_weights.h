// A contact head is optional and seldom wanted, so it is no part of a model's
// plan, and is read at its first use.

#ifndef ESMARK_ENGINE_LOAD_CONTACT_WEIGHTS_H_
#define ESMARK_ENGINE_LOAD_CONTACT_WEIGHTS_H_

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/kernels/blocks.h"

namespace esmark {

bool HasContactWeights(const Checkpoint& checkpoint);

// [1, layers * heads] and [1]. A head that is missing or misshapen is
// InvalidArgument; it is never initialised.
absl::StatusOr<LinearSpec> ReadContactWeights(
    const std::filesystem::path& folder, int64_t maps);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_CONTACT_WEIGHTS_H_
