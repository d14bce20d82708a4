#include "engine/marginals.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/proteins/protein_model.h"
#include "engine/proteins/windows.h"

namespace esmark {
namespace {

// Normalizes over the whole vocabulary, not only the residues, to match the
// published scores.
LogProbabilities LogSoftmax(absl::Span<const float> logits) {
  const double most = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - most);
  LogProbabilities result = {};
  for (size_t id = 0; id < result.size(); ++id)
    result[id] = logits[id] - most - std::log(sum);
  return result;
}

// Returns up to `size` tokens from `start` on. As in ProteinGym, a window from
// the middle has no cls or eos.
TokenIds Window(const TokenIds& protein, int start, int size) {
  return {
      protein.begin() + start,
      protein.begin() + std::min<int64_t>(start + size, std::ssize(protein))};
}

}  // namespace

absl::Status MaskedPasses::Add(const TokenIds& protein, int token,
                               Receiver receive) {
  ABSL_RETURN_IF_ERROR(internal::CheckPredictsResidues(engine_.description()));
  if (token < 0 || token >= std::ssize(protein))
    return absl::InvalidArgumentError(
        "the token to mask is not in the protein");
  const int size = internal::WindowTokens(engine_.description());
  const int start =
      internal::CentredWindow(token, static_cast<int>(protein.size()), size);
  TokenIds ids = Window(protein, start, size);
  ids[token - start] = kMaskId;
  if (tokens_ + std::ssize(ids) > engine_.batch_tokens()) {
    ABSL_RETURN_IF_ERROR(Flush());
  }
  tokens_ += std::ssize(ids);
  sequences_.push_back(std::move(ids));
  masks_.push_back(token - start);
  receivers_.push_back(std::move(receive));
  return absl::OkStatus();
}

absl::Status MaskedPasses::Flush() {
  if (sequences_.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const Array logits,
                        engine_.LogitsAt(sequences_, masks_));
  for (int64_t i = 0; i < logits.rows(); ++i)
    receivers_[i](LogSoftmax(logits.row(i)));
  done_ += logits.rows();
  sequences_.clear();
  masks_.clear();
  receivers_.clear();
  tokens_ = 0;
  return options_.progress ? options_.progress(done_, all_) : absl::OkStatus();
}

absl::StatusOr<std::vector<LogProbabilities>> UnmaskedMarginals(
    const Engine& engine, const TokenIds& protein,
    const ScoreOptions& options) {
  ABSL_RETURN_IF_ERROR(internal::CheckPredictsResidues(engine.description()));
  const int size = internal::WindowTokens(engine.description());
  const std::vector<int> starts =
      internal::OverlappingWindows(static_cast<int>(protein.size()), size);
  std::vector<LogProbabilities> marginals(protein.size());
  std::vector<double> totals(protein.size());
  int64_t done = 0;
  for (const int start : starts) {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> outputs,
        engine.Run({Window(protein, start, size)}, {Output::kLogits}));
    const Array& logits = outputs.front().at(Output::kLogits);
    for (int token = 0; token < logits.rows(); ++token) {
      const double weight = internal::WindowWeight(token, size);
      const double share = weight / (totals[start + token] += weight);
      LogProbabilities& mean = marginals[start + token];
      std::ranges::transform(mean, LogSoftmax(logits.row(token)), mean.begin(),
                             [share](double old, double next) {
                               return std::lerp(old, next, share);
                             });
    }
    if (options.progress) {
      ABSL_RETURN_IF_ERROR(options.progress(++done, std::ssize(starts)));
    }
  }
  return marginals;
}

}  // namespace esmark
