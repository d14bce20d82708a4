// Checkpoints with the shape of an ESM-2 model and seeded weights, so that a
// machine without a network can time a model of any size.

#ifndef ESMARK_SUBJECT_RANDOM_WEIGHTS_H_
#define ESMARK_SUBJECT_RANDOM_WEIGHTS_H_

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "result/result.h"

namespace esmark {

struct Esm2Shape {
  // Such as "esm2-3b-random". It stands for the model in ids and records.
  std::string RandomName() const { return WithRandomWeights(name); }

  // The text of config.json.
  std::string Config() const;

  std::string_view name;
  std::string_view repository;
  int layers = 0;
  int width = 0;
  int heads = 0;
};

inline constexpr auto kEsm2Shapes = std::to_array<Esm2Shape>({
    {"esm2-8m", "facebook/esm2_t6_8M_UR50D", 6, 320, 20},
    {"esm2-35m", "facebook/esm2_t12_35M_UR50D", 12, 480, 20},
    {"esm2-150m", "facebook/esm2_t30_150M_UR50D", 30, 640, 20},
    {"esm2-650m", "facebook/esm2_t33_650M_UR50D", 33, 1280, 20},
    {"esm2-3b", "facebook/esm2_t36_3B_UR50D", 36, 2560, 40},
    {"esm2-15b", "facebook/esm2_t48_15B_UR50D", 48, 5120, 40},
});

// Takes a shape's name, repository or RandomName(), in any letter case.
// Anything else is InvalidArgument.
absl::StatusOr<Esm2Shape> FindEsm2Shape(std::string_view model);

// Fills `folder` as the hub would, so that any subject can load it. The weights
// are fp16, and are the same in every run. Returns Unavailable at once if the
// disk lacks the room.
absl::Status WriteRandomModel(const Esm2Shape& shape,
                              const std::filesystem::path& folder);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_RANDOM_WEIGHTS_H_
