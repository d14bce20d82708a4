#include "engine/jobs/likelihood_job.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "engine/jobs/table_job.h"
#include "engine/likelihood.h"

namespace esmark::internal::jobs {
namespace {

constexpr std::string_view kAlphabeticalResidues = "ACDEFGHIKLMNPQRSTVWY";

absl::Status AddLikelihoods(const Engine& engine,
                            absl::Span<const TokenIds> proteins,
                            const ScoreOptions& options,
                            TableTask::AddRow add) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<double> sums,
                        LogLikelihoods(engine, proteins, options));
  for (size_t i = 0; i < proteins.size(); ++i) {
    const int length = ResidueCount(proteins[i]);
    ABSL_ASSIGN_OR_RETURN(const std::string sum, NumberCell(sums[i]));
    ABSL_ASSIGN_OR_RETURN(const std::string perplexity,
                          NumberCell(std::exp(-sums[i] / length)));
    ABSL_RETURN_IF_ERROR(add(i, {absl::StrCat(length), sum, perplexity}));
  }
  return absl::OkStatus();
}

absl::Status AddSites(const Engine& engine, absl::Span<const TokenIds> proteins,
                      const ScoreOptions& options, TableTask::AddRow add) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<SiteProbabilities> sites,
                        PredictSites(engine, proteins, options));
  for (size_t i = 0; i < proteins.size(); ++i) {
    int64_t row = 0;
    for (const int position : sites[i].positions) {
      const absl::Span<const float> values = sites[i].probabilities.row(row++);
      std::vector<std::string> cells = {
          absl::StrCat(position),
          std::string(kVocabulary[proteins[i][position]]),
          std::string(
              1, kResidues[std::ranges::max_element(values) - values.begin()])};
      for (const char residue : kAlphabeticalResidues) {
        ABSL_ASSIGN_OR_RETURN(cells.emplace_back(),
                              NumberCell(values[kResidues.find(residue)]));
      }
      ABSL_RETURN_IF_ERROR(add(i, cells));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<TableTask> PlanLikelihoods(const LikelihoodJob& job,
                                          const Engine& engine) {
  // These empty requests fail if the model has no language-model head.
  ABSL_RETURN_IF_ERROR(LogLikelihoods(engine, {}).status());
  ABSL_RETURN_IF_ERROR(engine.LogitsAt({}, {}).status());
  TableTask task = {.content = "likelihoods",
                    .remark = job.single_pass ? "in a single pass"
                                              : "with each site masked in turn",
                    .columns = {"length", "log_likelihood", "perplexity"}};
  if (job.per_site) {
    task.content = "probabilities";
    task.columns = {"position", "residue", "likeliest"};
    for (const char residue : kAlphabeticalResidues)
      task.columns.emplace_back(1, residue);
  } else {
    task.refusal_of_masks =
        "a protein with <mask> has no likelihood; --per-site predicts what the "
        "masks hide";
  }
  task.compute = [&](absl::Span<const TokenIds> proteins, TableTask::AddRow add,
                     TableTask::ShowShare show) {
    ScoreOptions options = {.progress = [&](int64_t done, int64_t all) {
      show(static_cast<double>(done) / static_cast<double>(all));
      return absl::OkStatus();
    }};
    if (job.single_pass)
      options.method = ScoreOptions::Method::kWildTypeMarginals;
    return (job.per_site ? AddSites : AddLikelihoods)(engine, proteins, options,
                                                      add);
  };
  return task;
}

}  // namespace

absl::StatusOr<std::string> RunLikelihoodJob(const LikelihoodJob& job) {
  return RunTableJob(job, LongPolicy::kWindow, [&](const Engine& engine) {
    return PlanLikelihoods(job, engine);
  });
}

}  // namespace esmark::internal::jobs
