// A model as data: which tensors it needs, and which blocks they make. There is
// no module to construct, and so nothing to initialise.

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

namespace esmark {

struct BlockPlan {
  enum class Stage { kEncoder, kDecoder, kHead };

  // Returns what `assemble` asks for.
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

  // Asks `source` for each tensor once, and only stores the answers. So a
  // loader can list a model's needs before it reads anything.
  std::function<BlockSpec(TensorSource source)> assemble;

  // Whether the stream after this block is one of the `layers` output.
  bool ends_layer = false;
  Stage stage = Stage::kEncoder;
};

struct ModelPlan {
  // `name` without `base_prefix`.
  std::string_view Unprefixed(std::string_view name) const {
    return absl::StripPrefix(name, base_prefix);
  }

  // With `base_prefix` if `name` lacks it, and otherwise without.
  std::string OtherSpelling(const std::string& name) const {
    return name.starts_with(base_prefix) ? name.substr(base_prefix.size())
                                         : base_prefix + name;
  }

  ModelDescription description;
  std::vector<BlockPlan> blocks;

  // A file may have this before its names, or lack it: so the checkpoints of a
  // body alone and of a body with a head serve each other.
  std::string base_prefix;

  // For a family whose checkpoints come in other layouts. Given a name in a
  // file, it returns the names in transformers of the tensors that are stacked
  // under it, in equal shares of its rows. It returns none for a name that
  // needs no change.
  std::vector<std::string> (*translate_name)(std::string_view) = nullptr;

  // Names that transformers has for a tied tensor, and that no block asks for.
  std::vector<TensorSpec> aliases;

  // A file with one of these tensors disagrees with that field of config.json.
  std::map<std::string, std::string> ruled_out;

  // The module in which a checkpoint may hold a contact head.
  std::optional<std::string> contact_head;

  // If set, a file may have no tensor within a block's module that the block
  // does not use, unless its name ends in one of these.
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

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_PLAN_H_
