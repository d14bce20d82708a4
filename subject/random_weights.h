// Checkpoints with the shape of a published model and seeded weights, so that a
// machine without a network can time a model of any size.

#ifndef ESMARK_SUBJECT_RANDOM_WEIGHTS_H_
#define ESMARK_SUBJECT_RANDOM_WEIGHTS_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/models/published_shapes.h"
#include "result/result.h"

namespace esmark {

// Such as "esm2-3b-random". It stands for the model in ids and records.
inline std::string RandomName(const PublishedShape& shape) {
  return WithRandomWeights(shape.name);
}

// Takes a shape's name, repository or RandomName(), in any letter case.
// Anything else is InvalidArgument.
absl::StatusOr<PublishedShape> FindPublishedShape(std::string_view model);

// Fills `folder` as the hub would, so that any subject can load it. The weights
// are fp16, and are the same in every run. Returns Unavailable at once if the
// disk lacks the room.
absl::Status WriteRandomModel(const PublishedShape& shape,
                              const std::filesystem::path& folder);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_RANDOM_WEIGHTS_H_
