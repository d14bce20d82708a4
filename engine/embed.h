// Computes embeddings: one vector for each protein, or one for each residue.
//
// Example:
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("esm2-650m"));
//   ABSL_ASSIGN_OR_RETURN(Embedding embedding, Embed(engine, "MKTAYIAKQR"));
//   const std::vector<float>& mean = embedding.vectors.values;
//
//   ABSL_ASSIGN_OR_RETURN(
//       Embedding residues,
//       Embed(engine, "MKTAYIAKQR", {.pool = EmbedOptions::Pool::kNone}));
//   absl::Span<const float> first_residue = residues.vectors.row(0);
//
// Errors: the Embed functions return InvalidArgument if a protein is invalid or
// ResolveOptions() rejects the options. Other errors are those of
// Engine::Run(). One invalid protein fails the whole call.
//
// Thread safety: several threads may call these functions on one Engine at
// once.

#ifndef ESMARK_ENGINE_EMBED_H_
#define ESMARK_ENGINE_EMBED_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/engine.h"

namespace esmark {

struct EmbedOptions {
  // How the vectors of a protein's residues are pooled: into their mean, into
  // the cls token's vector, into their elementwise maximum, or not at all.
  enum class Pool { kMean, kCls, kMax, kNone };

  // How to handle a protein that is longer than the model was trained on: 1,022
  // residues for ESM-2, and 2,046 for ESM C.
  enum class Long {
    kWhole,     // Runs the whole protein anyway.
    kWindow,    // Runs overlapping windows, and takes a weighted mean.
    kTruncate,  // Drops the residues past that length.
  };

  Pool pool = Pool::kMean;
  // The layers whose hidden states to return. Layer 0 is the token embedding.
  // Negative numbers count from the end, so -1 is the last layer.
  std::vector<int> layers = {-1};
  bool logits = false;  // Whether to fill Embedding::logits too.
  Long long_proteins = Long::kWhole;
};

// The names of the values of EmbedOptions::Pool, in order.
inline constexpr std::array<std::string_view, 4> kPoolNames = {"mean", "cls",
                                                               "max", "none"};

// The result for one protein. The arrays have no rows for the cls and eos
// tokens.
struct Embedding {
  // The shape is [hidden size], or [residues, hidden size] for Pool::kNone.
  // With several layers there is a leading axis, as in [layers, hidden size].
  Array vectors;
  Array logits;  // [residues, vocabulary], if EmbedOptions::logits is set.
};

// Returns the embedding of `protein`, which is a string of one-letter residue
// codes. Letter case, white space and a final * or . are ignored, and <mask>
// counts as one residue. Returns InvalidArgument for any other character, or if
// there is no residue.
absl::StatusOr<Embedding> Embed(const Engine& engine, std::string_view protein,
                                const EmbedOptions& options = {});

// Like Embed(), but returns an embedding for each of `proteins`, in order. It
// batches them, which is faster for short proteins.
absl::StatusOr<std::vector<Embedding>> EmbedAll(
    const Engine& engine, absl::Span<const std::string> proteins,
    const EmbedOptions& options = {});

// Like EmbedAll(), but takes token ids. Each protein must start with cls and
// end with eos, as the result of Tokenize() does.
absl::StatusOr<std::vector<Embedding>> EmbedIds(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const EmbedOptions& options = {});

// Returns `options` with each negative layer replaced by its index from 0.
// Returns InvalidArgument if there is no layer or one is out of range, if
// `model` does not use ESM's vocabulary, or if logits are requested and it has
// no language-model head.
absl::StatusOr<EmbedOptions> ResolveOptions(EmbedOptions options,
                                            const ModelDescription& model);

// Returns the shape of Embedding::vectors for a protein that has `residues`
// residues after any truncation.
std::vector<int64_t> EmbeddingShape(const EmbedOptions& options,
                                    const ModelShape& model, int residues);

}  // namespace esmark

#endif  // ESMARK_ENGINE_EMBED_H_
