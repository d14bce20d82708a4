#ifndef ESMARK_ENGINE_MODELS_TENSOR_SPEC_H_
#define ESMARK_ENGINE_MODELS_TENSOR_SPEC_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/kernels/host_tensor.h"

namespace esmark::internal {

// How transformers would initialise a tensor that the checkpoint lacks.
struct Initial {
  double mean = 0;
  double deviation = 0;  // The standard deviation of a normal distribution.
  std::optional<int64_t> zero_row;
};

// A tensor that a model needs, and the ways in which a loader can get it.
struct TensorSpec {
  // Returns a key that is the same for all tensors that are tied to each other.
  const std::string& TieKey() const {
    return ties.empty() ? name
                        : std::min(name, *std::ranges::min_element(ties));
  }

  std::string name;  // Its name in transformers.
  std::vector<int64_t> shape;
  Initial initial;

  // If the file lacks `name`, these are tried in order: an older spelling of
  // the name, the tensors tied to this one, and a formula.
  std::string old_name;
  std::vector<std::string> ties;
  std::function<HostTensor()> compute;

  // Whether the tensor belongs to an earlier block. If so, it does not affect
  // which device this block runs on.
  bool borrowed = false;
};

// The callback through which a model's definition requests each tensor.
using TensorSource = absl::FunctionRef<HostTensor(const TensorSpec&)>;

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_TENSOR_SPEC_H_
