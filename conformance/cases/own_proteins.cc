#include "conformance/cases/own_proteins.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/cases/evidence.h"
#include "conformance/cases/means.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

using Protein = ProteinSample::Protein;

// This many operations take the reference backend about ten seconds on two
// cores.
constexpr double kOwnProteinOperations = 1e12;
constexpr int kLeastOwnProteins = 8;
constexpr int kMostOwnProteins = 256;

// Returns the proteins to check. They always include the shortest and the
// longest, because faults often show only at extreme lengths.
std::vector<Protein> ProteinsToCheck(const ProteinSample& sample,
                                     const ModelCost& cost) {
  const int count = sample.CountFor(kOwnProteinOperations, cost,
                                    kLeastOwnProteins, kMostOwnProteins);
  std::vector<Protein> proteins = sample.Pick(
      static_cast<int>(std::min<int64_t>(count, sample.record().proteins)));
  for (const Protein& extreme : {sample.shortest(), sample.longest()}) {
    if (std::ranges::count(proteins, extreme.place, &Protein::place) == 0)
      proteins.push_back(extreme);
  }
  return proteins;
}

Evidence OwnProteinEvidence(absl::Span<const TokenIds> inputs,
                            absl::Span<const Outputs> actual,
                            absl::Span<const Outputs> truth) {
  Evidence evidence = MeanEvidence(inputs, actual, truth);
  evidence["hidden/actual"] = SketchOf(actual, Output::kHidden);
  evidence["hidden/truth"] = SketchOf(truth, Output::kHidden);
  return evidence;
}

// Checks the means and the RMS error of the hidden state, but not the worst
// token. Among so many tokens, that would occasionally fail a correct subject.
std::vector<Check> JudgeOwnProteins(const Evidence& evidence,
                                    const Criteria& criteria) {
  std::vector<Check> checks = CheckMeans(evidence, criteria);
  checks.push_back(
      {"hidden/rms",
       Compare(Find(evidence, "hidden/actual"), Find(evidence, "hidden/truth"))
           .rms,
       criteria.Limit("hidden/rms")});
  return checks;
}

Finding WorstProtein(absl::Span<const Protein> proteins,
                     absl::Span<const Outputs> actual,
                     absl::Span<const Outputs> truth) {
  const auto means = [](const Outputs& outputs) {
    return WholeSketch(outputs.at(Output::kMean));
  };
  std::pair<double, size_t> worst = {0, 0};
  for (size_t i = 0; i < proteins.size(); ++i) {
    const double error = Compare(means(actual[i]), means(truth[i])).rms;
    worst = std::max(worst, {std::isnan(error) ? HUGE_VAL : error, i});
  }
  const Protein& protein = proteins[worst.second];
  return {
      "worst-protein", Severity::kError,
      absl::StrCat(
          "Among your proteins, the mean embedding is furthest off at ",
          protein.place, ", which has ", protein.residues.size(), " residues."),
      "If the other cases pass, look at what is unusual about it."};
}

absl::StatusOr<Evidence> CollectOwnProteins(const ProteinSample& sample,
                                            Session& session) {
  const std::vector<Protein> proteins =
      ProteinsToCheck(sample, session.launch().model.description.cost);
  std::vector<TokenIds> inputs;
  inputs.reserve(proteins.size());
  for (const Protein& protein : proteins)
    inputs.push_back(Tokenize(protein.residues));
  constexpr std::array kOutputs = {Output::kHidden, Output::kMean};
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> actual,
                        session.Run(inputs, kOutputs));
  const auto agrees = [&](absl::Span<const Outputs> truth) {
    return std::ranges::all_of(
        JudgeOwnProteins(OwnProteinEvidence(inputs, actual, truth),
                         session.criteria()),
        &Check::passed);
  };
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Outputs> truth,
      session.oracle().RunInFp64UnlessAgreed(inputs, kOutputs, agrees));
  if (!agrees(truth))
    session.findings().push_back(WorstProtein(proteins, actual, truth));
  if (std::ssize(proteins) < sample.record().proteins) {
    session.findings().push_back(
        {"proteins-sampled", Severity::kWarning,
         absl::StrCat(proteins.size(), " of your ", sample.record().proteins,
                      " proteins were checked."),
         "They have the file's mix of lengths, and include its shortest and "
         "its longest. To check others, give a file with fewer."});
  }
  return OwnProteinEvidence(inputs, actual, truth);
}

}  // namespace

Case OwnProteinsCase(const std::shared_ptr<const ProteinSample>& sample) {
  return {.id = "parity/{model}/custom",
          .collect =
              [sample](Session& session) {
                return CollectOwnProteins(*sample, session);
              },
          .judge = JudgeOwnProteins,
          .first_edition = 4};
}

}  // namespace esmark::internal::conformance
