#include "engine/likelihood.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/marginals.h"
#include "engine/proteins/protein_model.h"

namespace esmark {
namespace {

using SiteVisitor =
    absl::FunctionRef<void(size_t protein, int token, const LogProbabilities&)>;

std::vector<int> SitesOf(const TokenIds& protein) {
  const bool has_masks = absl::c_linear_search(protein, kMaskId);
  std::vector<int> sites;
  for (int token = 1; token <= internal::ResidueCount(protein); ++token) {
    if (!has_masks || protein[token] == kMaskId) sites.push_back(token);
  }
  return sites;
}

// Calls `visit` with the log-probabilities at each site of each protein, in
// order.
absl::Status ForEachSite(const Engine& engine,
                         absl::Span<const TokenIds> proteins,
                         const ScoreOptions& options, SiteVisitor visit) {
  ABSL_RETURN_IF_ERROR(internal::CheckPredictsResidues(engine.description()));
  if (options.method == ScoreOptions::Method::kWildTypeMarginals) {
    for (size_t i = 0; i < proteins.size(); ++i) {
      ABSL_ASSIGN_OR_RETURN(const std::vector<LogProbabilities> rows,
                            UnmaskedMarginals(engine, proteins[i], {}));
      for (const int token : SitesOf(proteins[i])) visit(i, token, rows[token]);
      if (options.progress) {
        ABSL_RETURN_IF_ERROR(options.progress(static_cast<int64_t>(i) + 1,
                                              std::ssize(proteins)));
      }
    }
    return absl::OkStatus();
  }
  int64_t all = 0;
  for (const TokenIds& protein : proteins) all += std::ssize(SitesOf(protein));
  MaskedPasses passes(engine, options, all);
  for (size_t i = 0; i < proteins.size(); ++i) {
    for (const int token : SitesOf(proteins[i])) {
      ABSL_RETURN_IF_ERROR(passes.Add(
          proteins[i], token,
          [=](const LogProbabilities& row) { visit(i, token, row); }));
    }
  }
  return passes.Flush();
}

}  // namespace

absl::StatusOr<std::vector<double>> LogLikelihoods(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const ScoreOptions& options) {
  for (const TokenIds& protein : proteins) {
    if (absl::c_linear_search(protein, kMaskId))
      return absl::InvalidArgumentError(
          "a protein with <mask> has no likelihood");
  }
  std::vector<double> sums(proteins.size());
  ABSL_RETURN_IF_ERROR(
      ForEachSite(engine, proteins, options,
                  [&](size_t i, int token, const LogProbabilities& row) {
                    sums[i] += row[proteins[i][token]];
                  }));
  return sums;
}

absl::StatusOr<std::vector<SiteProbabilities>> PredictSites(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const ScoreOptions& options) {
  std::vector<SiteProbabilities> sites(proteins.size());
  Array residues({std::ssize(kResidues)});
  ABSL_RETURN_IF_ERROR(ForEachSite(
      engine, proteins, options,
      [&](size_t i, int token, const LogProbabilities& row) {
        std::ranges::transform(
            absl::MakeSpan(row).subspan(kFirstResidueId, kResidues.size()),
            residues.values.begin(),
            [](double value) { return static_cast<float>(std::exp(value)); });
        sites[i].positions.push_back(token);
        sites[i].probabilities.Append(residues);
      }));
  return sites;
}

}  // namespace esmark
