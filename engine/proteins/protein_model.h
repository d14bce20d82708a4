// The checks and length limits that the protein tasks apply to a model.

#ifndef ESMARK_ENGINE_PROTEINS_PROTEIN_MODEL_H_
#define ESMARK_ENGINE_PROTEINS_PROTEIN_MODEL_H_

#include <algorithm>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "engine/models/description.h"
#include "engine/text/protein.h"

namespace esmark::internal {

// A contact map of this many residues takes 256 MiB.
inline constexpr int kMaxContactResidues = 8192;

// Returns InvalidArgument unless `model` uses ESM's protein tokens. Some other
// models use ESM's architecture with different tokens, and would give
// meaningless results.
inline absl::Status CheckReadsProteins(const ModelDescription& model) {
  using enum ModelDescription::Tokenizer;
  const bool has_esm_ids = model.tokenizer == kEsmResidues ||
                           (model.tokenizer == kEsm &&
                            model.shape.vocabulary == std::ssize(kVocabulary));
  if (has_esm_ids && model.max_tokens >= 4) return absl::OkStatus();
  if (model.fits_suites && model.tokenizer == kNone)
    return absl::InvalidArgumentError(
        "this takes ESM's tokens, and the model's vocab.txt has others");
  return absl::InvalidArgumentError(
      absl::StrCat("this takes an ESM model with ESM's 33 tokens, not ",
                   model.architecture, " with ", model.shape.vocabulary));
}

// Returns InvalidArgument unless `model` is a language model over ESM's tokens.
inline absl::Status CheckPredictsResidues(const ModelDescription& model) {
  if ((model.fits_suites ||
       model.tokenizer != ModelDescription::Tokenizer::kNone) &&
      model.head == ModelDescription::Head::kLanguageModel)
    return CheckReadsProteins(model);
  return absl::InvalidArgumentError(
      absl::StrCat("this takes the language-model head of EsmForMaskedLM, not ",
                   model.architecture));
}

// Returns the error for a result that is NaN or infinite. `what` names it, as
// in "a score".
inline absl::Status NotFiniteError(std::string_view what) {
  return absl::DataLossError(absl::StrCat(
      what,
      " is not finite; check the model and the machine with `esmark qualify`"));
}

// Returns the window size in tokens: the length that the model was trained on,
// or the most that it accepts if that is less.
inline int WindowTokens(const ModelDescription& model) {
  return std::min(model.trained_tokens, model.max_tokens);
}

inline int WindowResidues(const ModelDescription& model) {
  return WindowTokens(model) - 2;
}

// Returns `count` residues of `protein`, starting at the zero-based residue
// `first`, with cls and eos around them.
inline TokenIds Excerpt(const TokenIds& protein, int first, int count) {
  TokenIds ids(protein.begin() + first, protein.begin() + first + count + 2);
  ids.front() = kClsId;
  ids.back() = kEosId;
  return ids;
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_PROTEINS_PROTEIN_MODEL_H_
