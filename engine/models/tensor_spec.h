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

namespace esmark {

// What transformers would give a tensor that it had to initialise.
struct Initial {
  double mean = 0;
  double deviation = 0;  // Of a normal distribution.
  std::optional<int64_t> zero_row;
};

struct TensorSpec {
  // The same for all tensors that are tied to each other.
  const std::string& TieKey() const {
    return ties.empty() ? name
                        : std::min(name, *std::ranges::min_element(ties));
  }

  std::string name;  // As transformers has it.
  std::vector<int64_t> shape;
  Initial initial;

  // What stands in if the file lacks `name`, in order: an older spelling of it,
  // the tensors tied to it, and a formula.
  std::string old_name;
  std::vector<std::string> ties;
  std::function<HostTensor()> compute;

  // Whether it belongs to an earlier block, and has no say in where this one
  // runs.
  bool borrowed = false;
};

// Gives a family the tensor that it asks for.
using TensorSource = absl::FunctionRef<HostTensor(const TensorSpec&)>;

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_TENSOR_SPEC_H_
