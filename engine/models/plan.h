// A model as data: which tensors it needs, and which blocks they make. There is
// no module to construct, and so nothing to initialise.

#ifndef ESMARK_ENGINE_MODELS_PLAN_H_
#define ESMARK_ENGINE_MODELS_PLAN_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/kernels/blocks.h"
#include "engine/models/esm_config.h"

namespace esmark {

struct TensorSpec {
  // The first is transformers' name. The rest are what a file may hold instead:
  // other spellings, and tensors tied to this one.
  std::vector<std::string> names;
  std::vector<int64_t> shape;
  // If set, stands in when the file holds none of the names.
  std::function<at::Tensor()> compute;
};

// Gives a family the tensor that it asks for.
using TensorSource = absl::FunctionRef<at::Tensor(const TensorSpec&)>;

struct BlockPlan {
  // Asks `source` for each tensor once, and only stores the answers. So a
  // loader can list a model's needs before it reads anything.
  std::function<BlockSpec(TensorSource source)> assemble;

  // Whether the stream after this block is one of the `layers` output.
  bool ends_layer = false;
};

struct ModelPlan {
  ModelShape shape;
  std::vector<BlockPlan> body;
  BlockPlan head;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_PLAN_H_
