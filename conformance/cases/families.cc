// Cases that compare every model class except ESM-2's with transformers'
// outputs and with published values.

#include <array>
#include <cmath>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/cases/small_model.h"

namespace esmark::internal::conformance {
namespace {

Case FamilyParity(const std::string& name, const FamilyGolden& golden) {
  Case test = {
      .judge = [&golden](const Evidence& evidence, const Criteria& criteria) {
        std::vector<Check> checks;
        CheckParity(evidence, golden, "", criteria, checks);
        return checks;
      }};
  if (golden.files.empty()) {
    test.id = absl::StrCat("parity/", name, "/outputs");
    test.only_for = {name};
    test.collect = [&golden](Session& session) -> absl::StatusOr<Evidence> {
      ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
      Evidence evidence;
      ABSL_RETURN_IF_ERROR(
          CollectParity(*subject, golden, "", session, evidence));
      return evidence;
    };
    return test;
  }
  test.id = "family/" + name;
  test.needs = Capability::kLoading;
  test.collect = [name](Session& session) -> absl::StatusOr<Evidence> {
    ABSL_ASSIGN_OR_RETURN(const SmallModel model, SmallModel::Create(name));
    ABSL_ASSIGN_OR_RETURN(const auto subject, model.Start(session));
    Evidence evidence;
    ABSL_RETURN_IF_ERROR(
        CollectParity(*subject, model.golden(), "", session, evidence));
    return evidence;
  };
  return test;
}

// Expected values from transformers' own tests. Each is a sum of at most
// `terms` logits.
struct Published {
  std::string_view model;
  std::string_view name;
  std::vector<TokenIds> ids;
  std::vector<TokenIds> decoder_ids;
  Array (*reduce)(const Array& logits);
  std::vector<double> expected;
  double tolerance;  // Published, for fp32.
  int terms = 1;
};

Case PublishedCase(const Published& published) {
  const auto collect = [=](Session& session) -> absl::StatusOr<Evidence> {
    ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> outputs,
        subject->Run(published.ids, {Output::kLogits}, published.decoder_ids));
    session.AddToDigest(outputs[0].at(Output::kLogits));
    return Evidence{
        {"values", published.reduce(outputs[0].at(Output::kLogits))}};
  };
  const auto judge = [=](const Evidence& evidence, const Criteria& criteria) {
    const FamilyGolden& golden =
        FamilyGoldens().at(std::string(published.model));
    const double limit =
        !IsBelowFp32(criteria.precision())
            ? published.tolerance
            : published.terms * golden.Limit(criteria, "logits/largest");
    return std::vector<Check>{
        {"largest_difference",
         LargestDifference(Find(evidence, "values"), published.expected),
         limit}};
  };
  return {
      .id = absl::StrCat("published/", published.model, "/", published.name),
      .collect = collect,
      .judge = judge,
      .only_for = {published.model}};
}

// Returns the log-likelihood of the target text "Hi I am".
Array LogLikelihood(const Array& logits) {
  constexpr std::array kLabels = {2018, 27, 183, 1};
  double sum = 0;
  for (int row = 0; row < std::ssize(kLabels); ++row) {
    const absl::Span<const float> scores = logits.row(row);
    double odds = 0;
    for (const double score : scores)
      odds += std::exp(score - scores[kLabels[row]]);
    sum -= std::log(odds);
  }
  return Scalar(sum);
}

}  // namespace

std::vector<Case> FamilyCases() {
  std::vector<Case> cases = {
      PublishedCase({.model = "t5-small",
                     .name = "log-likelihood",
                     .ids = {{8774, 132, 1}},  // "Hello there"
                     .decoder_ids = {{0, 2018, 27, 183}},
                     .reduce = LogLikelihood,

                     // transformers truncates this to -19.0845, which by itself
                     // uses two thirds of the tolerance. PaddleNLP's copy of
                     // the test has all these digits.
                     .expected = {-19.084566},
                     .tolerance = 1e-4,
                     .terms = 8}),
      PublishedCase(
          {.model = "bart-large-mnli",
           .name = "entailment",
           .ids = {{0, 31414, 232, 328, 740, 1140, 12695, 69, 46078, 1588, 2}},
           .decoder_ids = {{2, 0, 31414, 232, 328, 740, 1140, 12695, 69, 46078,
                            1588}},
           .reduce = [](const Array& logits) { return logits; },
           .expected = {0.1907, 1.4342, -1.0289},
           .tolerance = 1e-3}),
  };
  for (Case& test : cases) test.first_edition = 2;
  for (const auto& [name, golden] : FamilyGoldens()) {
    // A case belongs to the suite from the first edition that has its budgets.
    cases.emplace_back(FamilyParity(name, golden)).first_edition =
        HasBudgets(name, /*edition=*/2) ? 2 : 4;
  }
  return cases;
}

}  // namespace esmark::internal::conformance
