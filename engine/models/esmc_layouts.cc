#include "engine/models/esmc_layouts.h"

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace esmark::internal {
namespace {

struct Renaming {
  // The start of a name in the file. The rest, "weight" or "bias", is kept.
  std::string_view stored;
  // The replacement in transformers' naming. A matrix that stacks several
  // projections has several names, separated by spaces.
  std::string_view replacements;
};

// The first entry that matches is used.
constexpr auto kWithinLayer = std::to_array<Renaming>({
    {"attn.layernorm_qkv.0.", "input_layernorm."},
    {"attn.layernorm_qkv.layer_norm_", "input_layernorm."},
    {"attn.layernorm_qkv.1.",
     "self_attn.q_proj. self_attn.k_proj. self_attn.v_proj."},
    {"attn.layernorm_qkv.",
     "self_attn.q_proj. self_attn.k_proj. self_attn.v_proj."},
    {"attn.q_ln.", "self_attn.q_norm."},
    {"attn.k_ln.", "self_attn.k_norm."},
    {"attn.out_proj.", "self_attn.o_proj."},
    {"ffn.0.", "post_attention_layernorm."},
    {"ffn.layer_norm_", "post_attention_layernorm."},
    {"ffn.1.", "mlp.gate_proj. mlp.up_proj."},
    {"ffn.fc1_", "mlp.gate_proj. mlp.up_proj."},
    {"ffn.3.", "mlp.down_proj."},
    {"ffn.fc2_", "mlp.down_proj."},
});

constexpr auto kOutsideLayers = std::to_array<Renaming>({
    {"embed.", "embed_tokens."},
    {"transformer.norm.", "norm."},
    {"sequence_head.0.", "lm_head.dense."},
    {"sequence_head.2.", "lm_head.layer_norm."},
    {"sequence_head.3.", "lm_head.decoder."},
    {"lm_head.0.", "lm_head.dense."},
    {"lm_head.2.", "lm_head.layer_norm."},
    {"lm_head.3.", "lm_head.decoder."},
});

std::string_view AfterDot(std::string_view name) {
  const size_t dot = name.find('.');
  return dot == std::string_view::npos ? "" : name.substr(dot + 1);
}

// Returns no names if none of `renamings` fits `name`.
std::vector<std::string> Rename(const auto& renamings, std::string_view prefix,
                                std::string_view name) {
  std::vector<std::string> names;
  for (const auto& [stored, replacements] : renamings) {
    if (!name.starts_with(stored)) continue;
    const std::string_view kind = name.substr(stored.size());
    if (kind != "weight" && kind != "bias") continue;
    for (const std::string_view part : absl::StrSplit(replacements, ' '))
      names.push_back(absl::StrCat(prefix, part, kind));
    break;
  }
  return names;
}

}  // namespace

std::vector<std::string> TranslateEsmCName(std::string_view name) {
  // A wrapper's prefix may have any length, so try matching from each
  // dot-separated component in turn.
  for (std::string_view rest = name; !rest.empty(); rest = AfterDot(rest)) {
    const std::string_view prefix = name.substr(0, name.size() - rest.size());
    if (!absl::ConsumePrefix(&rest, "transformer.blocks.")) {
      std::vector<std::string> names = Rename(kOutsideLayers, prefix, rest);
      if (names.empty()) continue;
      return names;
    }
    const std::string_view within = AfterDot(rest);
    const std::string layer = absl::StrCat(
        prefix, "layers.", rest.substr(0, rest.size() - within.size()));
    const std::vector<std::string> names = Rename(kWithinLayer, layer, within);
    // An unknown tensor is also renamed into its layer, so that the loader
    // rejects it instead of ignoring it.
    return names.empty() ? std::vector{absl::StrCat(layer, within)} : names;
  }
  return {};
}

}  // namespace esmark::internal
