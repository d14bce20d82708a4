// Describes a model as data: a list of blocks, and the tensors that each block
// needs. Unlike in PyTorch, no module objects are constructed, so no weights
// have to be initialised before they are loaded.

#ifndef ESMARK_ENGINE_MODELS_PLAN_H_
#define ESMARK_ENGINE_MODELS_PLAN_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/strip.h"
#include "engine/kernels/blocks.h"
#include "engine/models/description.h"
#include "engine/models/tensor_spec.h"

namespace esmark::internal {

// One step of the forward pass, such as an embedding lookup, or a layer's
// attention or feed-forward network.
struct BlockPlan {
  enum class Stage { kEncoder, kDecoder, kHead };

  // Returns the tensors that `assemble` requests.
  std::vector<TensorSpec> Tensors() const {
    std::vector<TensorSpec> specs;
    assemble([&](const TensorSpec& spec) {
      specs.push_back(spec);
      return HostTensor();
    });
    return specs;
  }

  // Returns the block with placeholders for its tensors.
  BlockSpec Outline() const {
    return assemble(
        [](const TensorSpec& spec) { return HostTensor(spec.shape, nullptr); });
  }

  // An automatic device map keeps the blocks of one module together.
  std::string module;

  // Builds the block. It must request each tensor from `source` once, and only
  // store the result without reading it. That lets a loader list the tensors
  // that a model needs before it reads any.
  std::function<BlockSpec(TensorSource source)> assemble;

  // Whether the hidden state after this block is one of those in the `layers`
  // output.
  bool ends_layer = false;
  Stage stage = Stage::kEncoder;
};

struct ModelPlan {
  // Returns `name` without `base_prefix`.
  std::string_view Unprefixed(std::string_view name) const {
    return absl::StripPrefix(name, base_prefix);
  }

  // Returns `name` with `base_prefix` added if it is absent, or removed if it
  // is present.
  std::string OtherSpelling(const std::string& name) const {
    return name.starts_with(base_prefix) ? name.substr(base_prefix.size())
                                         : base_prefix + name;
  }

  ModelDescription description;
  std::vector<BlockPlan> blocks;

  // A prefix such as "esm." that the tensor names in a file may have or lack.
  // Accepting both makes checkpoints saved with and without a head
  // interchangeable.
  std::string base_prefix;

  // Set for a family whose checkpoints come in other layouts. Given a tensor's
  // name in a file, it returns the name in transformers. Several names mean
  // that the rows split equally among them, and none mean that the name needs
  // no change.
  std::vector<std::string> (*translate_name)(std::string_view) = nullptr;

  // Names that transformers has for a tied tensor, and that no block asks for.
  std::vector<TensorSpec> aliases;

  // Tensors that the file must not have, each with the field of config.json
  // that its presence would contradict.
  std::map<std::string, std::string> ruled_out;

  // The module in which a checkpoint may hold a contact head.
  std::optional<std::string> contact_head;

  // If set, an unused tensor within a block's module is an error, unless its
  // name ends in one of these suffixes.
  std::optional<std::vector<std::string>> harmless_suffixes;

  // Whether config.json names a body without a head, such as EsmModel.
  bool names_body_alone = false;

  bool overflows_fp16 = false;
};

// The part of a model that its class adds to its family's body.
struct Head {
  using Kind = ModelDescription::Head;

  Kind kind = Kind::kLanguageModel;
  int labels = 0;  // Of a classifier.
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_PLAN_H_
