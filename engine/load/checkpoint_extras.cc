#include "engine/load/checkpoint_extras.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/text/format.h"
#include "engine/load/device_map.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {
namespace {

constexpr size_t kMostCompanionBytes = 1 << 20;

// Returns the name, without the base prefix, of a matrix that is neither tied
// nor computed, and so must be in the checkpoint under that name.
std::string DistinctiveTensor(const ModelPlan& plan) {
  for (const BlockPlan& block : plan.blocks) {
    for (const TensorSpec& spec : block.Tensors()) {
      if (spec.shape.size() == 2 && spec.ties.empty() && !spec.compute)
        return std::string(plan.Unprefixed(spec.name));
    }
  }
  return "";
}

}  // namespace

absl::Status CheckHasNoUnmergedLora(const Checkpoint& checkpoint) {
  std::vector<std::string> names;
  for (const auto& [name, tensor] : checkpoint.tensors()) {
    if (absl::StrContains(name, ".lora_")) names.push_back(name);
  }
  if (names.empty()) return absl::OkStatus();
  std::ranges::sort(names);
  return absl::InvalidArgumentError(
      absl::StrCat("it has LoRA tensors that are not merged, and does not say "
                   "how to scale them: ",
                   FirstFew(names),
                   ". Save it after PEFT's merge_and_unload(), or save the "
                   "adapter by itself"));
}

absl::Status RemoveWrapperPrefix(const ModelPlan& plan,
                                 Checkpoint& checkpoint) {
  const std::string anchor = DistinctiveTensor(plan);
  std::vector<std::string> prefixes;
  for (const auto& [name, tensor] : checkpoint.tensors()) {
    std::string_view prefix = name;
    if (!absl::ConsumeSuffix(&prefix, anchor) ||
        !(prefix.empty() || prefix.ends_with('.')))
      continue;
    if (prefix.empty() || prefix == plan.base_prefix) return absl::OkStatus();
    if (prefix.ends_with("." + plan.base_prefix))
      prefix.remove_suffix(plan.base_prefix.size());
    prefixes.emplace_back(prefix);
  }
  if (prefixes.size() == 1) checkpoint.RemovePrefix(prefixes.front());
  if (prefixes.size() <= 1) return absl::OkStatus();
  std::ranges::sort(prefixes);
  return absl::InvalidArgumentError(absl::StrCat(
      "it holds several models, under the prefixes ", FirstFew(prefixes),
      "; save the one that you want by itself"));
}

absl::Status CheckUnusedAreHarmless(const ModelPlan& plan,
                                    const LoadReport& report) {
  // If the head is initialised from a seed, it replaces the file's head, whose
  // tensors are then expected to be unused.
  const bool seeds = !report.SeededTensors().empty();
  std::set<std::string_view> modules;
  for (const BlockPlan& block : plan.blocks) {
    if (!seeds || block.stage != BlockPlan::Stage::kHead)
      modules.insert(plan.Unprefixed(block.module));
  }
  const auto would_matter = [&](std::string_view name) {
    if (!plan.harmless_suffixes ||
        std::ranges::any_of(
            *plan.harmless_suffixes,
            [&](const std::string& suffix) { return name.ends_with(suffix); }))
      return false;
    name = plan.Unprefixed(name);
    while (!name.empty() && !modules.contains(name)) name = ParentOf(name);
    return !name.empty();
  };
  std::vector<std::string> strays;
  std::ranges::copy_if(report.unused, std::back_inserter(strays), would_matter);
  if (strays.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "it has tensors that would change the output, and that ",
      plan.description.architecture, " does not have: ", FirstFew(strays)));
}

absl::StatusOr<std::vector<std::string>> CheckCompanionFiles(
    const std::filesystem::path& folder, ModelDescription& model) {
  const auto read = [&](const char* name) {
    return ReadFile(folder / name, kMostCompanionBytes).value_or("");
  };
  std::vector<std::string> warnings;
  const std::string modules = read("modules.json");
  if (absl::StrContains(modules, ".Dense")) {
    return absl::InvalidArgumentError(
        absl::StrCat((folder / "modules.json").string(),
                     " adds a Dense layer of sentence-transformers, which "
                     "esmark does not apply. For the vectors before that "
                     "layer, use a copy of the folder without this file"));
  }
  if (!modules.empty())
    warnings.emplace_back(
        "the pooling and normalization in modules.json are not applied");

  const std::vector<std::string> tokens = absl::StrSplit(
      read("vocab.txt"), absl::ByAnyChar(" \r\n"), absl::SkipEmpty());
  if (model.tokenizer == ModelDescription::Tokenizer::kEsm && !tokens.empty() &&
      !std::ranges::equal(absl::MakeSpan(tokens).subspan(0, kVocabulary.size()),
                          kVocabulary)) {
    model.tokenizer = ModelDescription::Tokenizer::kNone;
    warnings.emplace_back(
        "vocab.txt does not have ESM's tokens in ESM's order, so this model "
        "can take only ids");
  }
  return warnings;
}

absl::Status WriteVocabulary(const ModelDescription& model,
                             const std::filesystem::path& folder) {
  if (model.tokenizer != ModelDescription::Tokenizer::kEsm)
    return absl::OkStatus();
  return WriteFileAtomically(folder / "vocab.txt",
                             absl::StrJoin(kVocabulary, "\n"));
}

}  // namespace esmark::internal
