#include "engine/load/seeding.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "engine/load/normal_values.h"

namespace esmark::internal {

HostTensor Initialise(const TensorSpec& spec, uint64_t seed) {
  const std::string key = absl::StrCat(seed, "/", spec.name);
  std::seed_seq mixer(key.begin(), key.end());
  const auto [mean, deviation, zero_row] = spec.initial;
  Array tensor(spec.shape);
  if (deviation > 0) {
    FillNormal(absl::MakeSpan(tensor.values), mean, deviation,
               std::mt19937(mixer)());
  } else {
    std::ranges::fill(tensor.values, static_cast<float>(mean));
  }
  if (zero_row && *zero_row < tensor.rows())
    std::ranges::fill(tensor.row(*zero_row), 0.0f);
  return HostTensor(std::move(tensor));
}

}  // namespace esmark::internal
