// Computes marginals: the model's log-probability of each token at a site of a
// protein. score.h and likelihood.h are built on these, and most callers should
// use those instead. A protein that is longer than the model was trained on is
// cut into windows by ProteinGym's rules.
//
// Example:
//
//   const TokenIds protein = Tokenize("MKTAYIAKQR");
//   const ScoreOptions options;
//   LogProbabilities second;
//   MaskedPasses passes(engine, options, /*all=*/1);
//   ABSL_RETURN_IF_ERROR(passes.Add(
//       protein, 2, [&](const LogProbabilities& row) { second = row; }));
//   ABSL_RETURN_IF_ERROR(passes.Flush());
//
// A model without ESM's vocabulary or a language-model head gives
// InvalidArgument. Other errors are those of the Engine and of
// ScoreOptions::progress.

#ifndef ESMARK_ENGINE_MARGINALS_H_
#define ESMARK_ENGINE_MARGINALS_H_

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "engine/score.h"

namespace esmark {

// Natural logarithms of probabilities, indexed by token id.
using LogProbabilities = std::array<double, kVocabulary.size()>;

// Collects forward passes that each mask one token, and runs them in batches.
// It is not thread-safe, but several instances may share an Engine.
class MaskedPasses {
 public:
  using Receiver = std::function<void(const LogProbabilities&)>;

  // `all` is the total number of passes, which is only reported to
  // `options.progress`. `engine` and `options` must outlive this object.
  MaskedPasses(const Engine& engine, const ScoreOptions& options, int64_t all)
      : engine_(engine), options_(options), all_(all) {}

  // Queues a pass over `protein` with the token at index `token` masked, and
  // first runs the queued passes if the batch is full. `receive` is called with
  // the masked token's log-probabilities by the time that Flush() returns.
  // Receivers are called in the order in which they were added.
  absl::Status Add(const TokenIds& protein, int token, Receiver receive);
  // Runs the queued passes. Call it after the last Add().
  absl::Status Flush();

 private:
  const Engine& engine_;
  const ScoreOptions& options_;
  const int64_t all_;
  int64_t done_ = 0;
  int64_t tokens_ = 0;
  std::vector<TokenIds> sequences_;
  std::vector<int> masks_;
  std::vector<Receiver> receivers_;
};

// Returns the log-probabilities at each token of `protein`, without masking
// any. Where windows overlap, it takes their weighted mean. Several threads may
// call it at once.
absl::StatusOr<std::vector<LogProbabilities>> UnmaskedMarginals(
    const Engine& engine, const TokenIds& protein, const ScoreOptions& options);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MARGINALS_H_
