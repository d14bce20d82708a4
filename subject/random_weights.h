// Generates checkpoints with the shape of a published model and seeded random
// weights, so that a machine without a network can time a model of any size.

#ifndef ESMARK_SUBJECT_RANDOM_WEIGHTS_H_
#define ESMARK_SUBJECT_RANDOM_WEIGHTS_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/models/published_shapes.h"
#include "result/result.h"

namespace esmark::internal {

// Returns the model's name in ids and records, such as "esm2-3b-random".
inline std::string RandomName(const PublishedShape& shape) {
  return WithRandomWeights(shape.name);
}

// Returns the shape whose name, repository or RandomName() is `model`, ignoring
// case. Returns InvalidArgument if there is none.
absl::StatusOr<PublishedShape> FindPublishedShape(std::string_view model);

// Writes a model to `folder` in the hub's layout, so that any subject can load
// it. The weights are fp16, and are the same in every run. Returns Unavailable
// before writing anything if the disk lacks the space.
absl::Status WriteRandomModel(const PublishedShape& shape,
                              const std::filesystem::path& folder);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_RANDOM_WEIGHTS_H_
