#include "engine/load/seeding.h"

#include <cstdint>
#include <random>
#include <string>

#include "ATen/CPUGeneratorImpl.h"
#include "ATen/ops/full.h"
#include "absl/strings/str_cat.h"

namespace esmark {

at::Tensor Initialise(const TensorSpec& spec, uint64_t seed) {
  const std::string key = absl::StrCat(seed, "/", spec.name);
  std::seed_seq mixer(key.begin(), key.end());
  const auto [mean, deviation, zero_row] = spec.initial;
  at::Tensor tensor = at::full(spec.shape, mean, at::kFloat);
  if (deviation > 0)
    tensor.normal_(mean, deviation,
                   at::detail::createCPUGenerator(std::mt19937(mixer)()));
  if (zero_row) tensor.select(0, *zero_row).zero_();
  return tensor;
}

}  // namespace esmark
