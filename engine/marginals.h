// What a model expects at each site of a protein. Scores and likelihoods are
// made of these. A long protein is cut into ProteinGym's windows.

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

// By id.
using LogProbabilities = std::array<double, kVocabulary.size()>;

// Gathers passes with one masked token into batches.
class MaskedPasses {
 public:
  using Receiver = std::function<void(const LogProbabilities&)>;

  // `all` is how many passes there will be, for the progress in `options`.
  MaskedPasses(const Engine& engine, const ScoreOptions& options, int64_t all)
      : engine_(engine), options_(options), all_(all) {}

  // `receive` is called by the time that Flush() returns, in the order of
  // Add().
  absl::Status Add(const TokenIds& protein, int token, Receiver receive);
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

// Returns a row for each token of `protein`, without masking any.
absl::StatusOr<std::vector<LogProbabilities>> UnmaskedMarginals(
    const Engine& engine, const TokenIds& protein, const ScoreOptions& options);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MARGINALS_H_
