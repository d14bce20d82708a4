#include "engine/score.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "engine/proteins/protein_model.h"
#include "engine/proteins/windows.h"

namespace esmark {
namespace {

using Method = ScoreOptions::Method;
using LogProbabilities = std::array<double, kVocabulary.size()>;

// Over all tokens, not only the residues, as the published scores are.
LogProbabilities LogSoftmax(absl::Span<const float> logits) {
  const double most = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - most);
  LogProbabilities result = {};
  for (size_t id = 0; id < result.size(); ++id)
    result[id] = logits[id] - most - std::log(sum);
  return result;
}

// A window of tokens. As in ProteinGym, one from the middle has no cls or eos.
TokenIds Window(const TokenIds& protein, int start, int size) {
  return {
      protein.begin() + start,
      protein.begin() + std::min<int64_t>(start + size, std::ssize(protein))};
}

// Gathers passes with one masked token into batches.
class MaskedPasses {
 public:
  using Receiver = std::function<void(const LogProbabilities&)>;

  MaskedPasses(const Engine& engine, const ScoreOptions& options, int64_t all)
      : engine_(engine), options_(options), all_(all) {}

  // `receive` is called by the time that Flush() returns.
  absl::Status Add(const TokenIds& protein, int token, Receiver receive) {
    const int size = WindowTokens(engine_.description());
    const int start =
        CentredWindow(token, static_cast<int>(protein.size()), size);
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

  absl::Status Flush() {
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
    return options_.progress ? options_.progress(done_, all_)
                             : absl::OkStatus();
  }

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

// By token. Only the sites of `variants` are filled.
absl::StatusOr<std::vector<LogProbabilities>> MaskedMarginals(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options) {
  std::set<int> sites;
  for (const Variant& variant : variants) {
    for (const Variant::Substitution& change : variant.substitutions)
      sites.insert(change.token);
  }
  std::vector<LogProbabilities> marginals(wild_type.size());
  MaskedPasses passes(engine, options, std::ssize(sites));
  for (const int site : sites) {
    ABSL_RETURN_IF_ERROR(passes.Add(
        wild_type, site, [&marginals, site](const LogProbabilities& row) {
          marginals[site] = row;
        }));
  }
  ABSL_RETURN_IF_ERROR(passes.Flush());
  return marginals;
}

absl::StatusOr<std::vector<LogProbabilities>> WildTypeMarginals(
    const Engine& engine, const TokenIds& wild_type,
    const ScoreOptions& options) {
  const int size = WindowTokens(engine.description());
  const std::vector<int> starts =
      OverlappingWindows(static_cast<int>(wild_type.size()), size);
  std::vector<LogProbabilities> marginals(wild_type.size());
  std::vector<double> totals(wild_type.size());
  int64_t done = 0;
  for (const int start : starts) {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> outputs,
        engine.Run({Window(wild_type, start, size)}, {Output::kLogits}));
    const Array& logits = outputs.front().at(Output::kLogits);
    for (int token = 0; token < logits.rows(); ++token) {
      const double weight = WindowWeight(token, size);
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

absl::StatusOr<std::vector<double>> PseudoLikelihoods(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options) {
  std::map<Variant, double> sums = {{Variant(), 0}};
  for (const Variant& variant : variants) sums[variant] = 0;
  int64_t all = 0;
  for (const auto& [variant, sum] : sums)
    all += ResidueCount(variant.other_length.empty() ? wild_type
                                                     : variant.other_length);
  MaskedPasses passes(engine, options, all);
  for (auto& [variant, sum] : sums) {
    const TokenIds protein = variant.ApplyTo(wild_type);
    for (int token = 1; token <= ResidueCount(protein); ++token) {
      ABSL_RETURN_IF_ERROR(passes.Add(
          protein, token,
          [total = &sum, id = protein[token]](const LogProbabilities& row) {
            *total += row[id];
          }));
    }
  }
  ABSL_RETURN_IF_ERROR(passes.Flush());
  std::vector<double> scores;
  for (const Variant& variant : variants)
    scores.push_back(sums.at(variant) - sums.at(Variant()));
  return scores;
}

absl::StatusOr<Variant> ReadVariant(std::string_view text,
                                    const TokenIds& wild_type, int offset) {
  const absl::StatusOr<std::vector<Mutation>> mutations = ParseMutations(text);
  if (mutations.ok()) return VariantOf(*mutations, wild_type, offset);
  if (std::ranges::any_of(text, absl::ascii_isdigit)) return mutations.status();
  ABSL_ASSIGN_OR_RETURN(TokenIds sequence, ReadProtein(text));
  return VariantOf(std::move(sequence), wild_type);
}

}  // namespace

absl::StatusOr<std::vector<double>> Score(
    const Engine& engine, std::string_view wild_type,
    absl::Span<const std::string> variants, const ScoreOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const TokenIds ids,
                        WithContext("the wild type", ReadProtein(wild_type)));
  std::vector<Variant> parsed(variants.size());
  for (size_t i = 0; i < variants.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(
        parsed[i], WithContext(absl::StrCat("variant ", i),
                               ReadVariant(variants[i], ids, options.offset)));
  }
  return ScoreVariants(engine, ids, parsed, options);
}

absl::StatusOr<std::vector<double>> ScoreVariants(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckPredictsResidues(engine.description()));
  for (const Variant& variant : variants)
    ABSL_RETURN_IF_ERROR(CheckScorable(variant, options.method));
  if (options.method == Method::kPseudoLikelihood)
    return PseudoLikelihoods(engine, wild_type, variants, options);
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<LogProbabilities> marginals,
      options.method == Method::kMaskedMarginals
          ? MaskedMarginals(engine, wild_type, variants, options)
          : WildTypeMarginals(engine, wild_type, options));
  std::vector<double> scores(variants.size());
  for (size_t i = 0; i < variants.size(); ++i) {
    for (const auto& [token, id] : variants[i].substitutions)
      scores[i] += marginals[token][id] - marginals[token][wild_type[token]];
  }
  return scores;
}

absl::Status CheckScorable(const Variant& variant, Method method) {
  if (variant.other_length.empty() || method == Method::kPseudoLikelihood)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the sequence has ", ResidueCount(variant.other_length),
                   " residues, unlike the wild type; only the method "
                   "pseudo-likelihood scores insertions and deletions"));
}

}  // namespace esmark
