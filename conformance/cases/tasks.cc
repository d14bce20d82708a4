// Cases that check that downstream tasks on the logits give the same results as
// in fp64.

#include "conformance/cases/tasks.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/golden/sketch.h"
#include "result/statistics.h"

namespace esmark::internal::conformance {
namespace {

// Scores a task. `actual` and `truth` hold the logits at each mask, and
// `answers` the residues that were masked.
using Metric = double (*)(const Array& actual, const Array& truth,
                          const TokenIds& answers);

double Accuracy(const Array& logits, const TokenIds& answers) {
  double right = 0;
  for (int64_t i = 0; i < logits.rows(); ++i) {
    if (Predicts(logits.row(i), answers[i])) ++right;
  }
  return right / static_cast<double>(answers.size());
}

double AccuracyChange(const Array& actual, const Array& truth,
                      const TokenIds& answers) {
  return std::abs(Accuracy(actual, answers) - Accuracy(truth, answers));
}

// Returns the masked-marginal score, log p(mutant) - log p(wild type), of every
// substitution.
std::vector<double> Scan(const Array& logits, const TokenIds& wild_type) {
  std::vector<double> scores;
  for (int64_t site = 0; site < logits.rows(); ++site) {
    const absl::Span<const float> row = logits.row(site);
    for (int id = kFirstResidueId; id < kFirstResidueId + std::ssize(kResidues);
         ++id) {
      if (id != wild_type[site])
        scores.push_back(double{row[id]} - row[wild_type[site]]);
    }
  }
  return scores;
}

double RankLoss(const Array& actual, const Array& truth,
                const TokenIds& wild_type) {
  return 1 - ScanCorrelation(actual, truth, wild_type);
}

Case Task(const std::string& id, const std::string& name,
          const std::string& metric, Metric measure) {
  const std::string key = name + "/masked";
  const auto collect = [=](Session& session) {
    const std::vector<TokenIds>& sequences = GetProbe(name).sequences;
    const auto at_masks = [&](absl::Span<const Outputs> outputs) {
      return Evidence{{key, WholeSketch(LogitsAtMasks(sequences, outputs))}};
    };
    return CollectWithTruth(session, sequences, {Output::kLogits},
                            /*one_by_one=*/false, at_masks);
  };
  const auto judge = [=](const Evidence& evidence, const Criteria& criteria) {
    const TokenIds& answers = GetProbe(name).answers;
    const Array& actual = Find(evidence, key);
    const Array& truth = Truth(evidence, criteria, key);
    const bool usable = std::isfinite(Compare(actual, truth).rms) &&
                        truth.rows() == std::ssize(answers) &&
                        truth.columns() > std::ssize(kVocabulary);
    return std::vector<Check>{
        {metric, usable ? measure(actual, truth, answers) : NAN,
         criteria.Limit(absl::StrCat(name, "/", metric))}};
  };
  return {.id = "task/{model}/" + id,
          .collect = collect,
          .judge = judge,
          .heads = Case::Heads::kLanguageModel};
}

}  // namespace

Array LogitsAtMasks(absl::Span<const TokenIds> sequences,
                    absl::Span<const Outputs> outputs) {
  Array rows;
  for (size_t i = 0; i < sequences.size(); ++i) {
    for (int token = 0; token < std::ssize(sequences[i]); ++token) {
      if (sequences[i][token] == kMaskId)
        rows.Append(outputs[i].at(Output::kLogits).Rows(token, 1));
    }
  }
  return rows;
}

bool Predicts(absl::Span<const float> logits, int32_t answer) {
  logits = logits.first(kVocabulary.size());
  return std::ranges::max_element(logits) - logits.begin() == answer;
}

double ScanCorrelation(const Array& actual, const Array& truth,
                       const TokenIds& wild_type) {
  return Spearman(Scan(actual, wild_type), Scan(truth, wild_type));
}

std::vector<Case> TaskCases() {
  return {Task("masked-accuracy", "accuracy", "change", AccuracyChange),
          Task("mutational-scan", "scan", "rank_loss", RankLoss)};
}

}  // namespace esmark::internal::conformance
