// Vectors for proteins.
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("esm2-650m"));
//   ABSL_ASSIGN_OR_RETURN(Embedding embedding, Embed(engine, "MKTAYIAKQR"));

#ifndef ESMARK_ENGINE_EMBED_H_
#define ESMARK_ENGINE_EMBED_H_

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
  enum class Pool { kMean, kCls, kMax, kNone };

  // What becomes of a protein that is longer than the model was trained on:
  // 1,022 residues for ESM-2, and 2,046 for ESM C.
  enum class Long {
    kWhole,
    kWindow,  // Overlapping windows are blended.
    kTruncate,
  };

  Pool pool = Pool::kMean;
  // 0 is the embedding, and -1 the last layer.
  std::vector<int> layers = {-1};
  bool logits = false;
  Long long_proteins = Long::kWhole;
};

// Neither has rows for cls and eos.
struct Embedding {
  // [width], or [residues, width] for Pool::kNone. Several layers add a leading
  // axis.
  Array vectors;
  Array logits;  // [residues, vocabulary], if they were asked for.
};

// Letter case, blanks and a final * do not matter, and <mask> is one residue.
// Anything else that is no residue is InvalidArgument.
absl::StatusOr<Embedding> Embed(const Engine& engine, std::string_view protein,
                                const EmbedOptions& options = {});

// The same for many, which is faster for short ones.
absl::StatusOr<std::vector<Embedding>> EmbedAll(
    const Engine& engine, absl::Span<const std::string> proteins,
    const EmbedOptions& options = {});

// The same for ids, with cls and eos.
absl::StatusOr<std::vector<Embedding>> EmbedIds(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const EmbedOptions& options = {});

// Returns `options` with every layer counted from 0, if `model` can do as they
// ask.
absl::StatusOr<EmbedOptions> ResolveOptions(EmbedOptions options,
                                            const ModelDescription& model);

// The shape of Embedding::vectors, for as many residues as are kept.
std::vector<int64_t> EmbeddingShape(const EmbedOptions& options,
                                    const ModelShape& model, int residues);

}  // namespace esmark

#endif  // ESMARK_ENGINE_EMBED_H_
