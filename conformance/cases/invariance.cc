// Cases that compute the same outputs in two ways, such as batched and one by
// one, and check that the results agree.

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

constexpr std::array kWanted = {Output::kHidden, Output::kLogits};

using Run = absl::StatusOr<std::vector<Outputs>>;
using Way = std::function<Run(Session&, const std::vector<TokenIds>&)>;

Run Together(Session& session, const std::vector<TokenIds>& sequences) {
  return session.Run(sequences, kWanted);
}

Run Alone(Session& session, const std::vector<TokenIds>& sequences) {
  return RunOneByOne(session, sequences, kWanted);
}

Run Reversed(Session& session, const std::vector<TokenIds>& sequences) {
  Run outputs = Together(session, {sequences.rbegin(), sequences.rend()});
  if (outputs.ok()) std::ranges::reverse(*outputs);
  return outputs;
}

Run InThrees(Session& session, const std::vector<TokenIds>& sequences) {
  std::vector<Outputs> outputs;
  for (size_t first = 0; first < sequences.size(); first += 3) {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> part,
        session.Run(absl::MakeSpan(sequences).subspan(first, 3), kWanted));
    outputs.insert(outputs.end(), part.begin(), part.end());
  }
  return outputs;
}

Run AfterOtherWork(Session& session, const std::vector<TokenIds>& sequences) {
  ABSL_RETURN_IF_ERROR(
      Together(session, GetProbe("mask-many").sequences).status());
  return Together(session, sequences);
}

Run OnOtherThreads(Session& session, const std::vector<TokenIds>& sequences) {
  Launch launch = session.launch();
  launch.threads = launch.threads == 1 ? 2 : 1;
  ABSL_ASSIGN_OR_RETURN(const auto other,
                        session.StartExclusive(std::move(launch)));
  return other->Run(sequences, kWanted);
}

Case Invariance(std::string_view name, const std::vector<std::string>& texts,
                const Way& other_way,
                const std::string& budget = "invariance") {
  const auto collect = [=](Session& session) -> absl::StatusOr<Evidence> {
    const std::vector<TokenIds> sequences = TokenizeAll(texts);
    ABSL_ASSIGN_OR_RETURN(const auto first, Together(session, sequences));
    ABSL_ASSIGN_OR_RETURN(const auto second, other_way(session, sequences));
    Evidence evidence;
    for (const Output output : kWanted) {
      evidence[absl::StrCat("first/", Name(output))] = SketchOf(first, output);
      evidence[absl::StrCat("second/", Name(output))] =
          SketchOf(second, output);
    }
    return evidence;
  };
  const auto judge = [=](const Evidence& evidence, const Criteria& criteria) {
    std::vector<Check> checks;
    for (const Output output : kWanted) {
      if (output == Output::kLogits && !criteria.judges_logits()) continue;
      CheckDistance(Find(evidence, absl::StrCat("first/", Name(output))),
                    Find(evidence, absl::StrCat("second/", Name(output))),
                    criteria, absl::StrCat(budget, "/", Name(output)),
                    Name(output), checks);
    }
    return checks;
  };
  return {absl::StrCat("invariance/{model}/", name), collect, judge};
}

// Checks that a repeated request gives the same outputs. Random noise, such as
// from a race or from failing memory, moves every token, whereas a varying
// order of summation moves most tokens far less than the worst one. So the
// median token is checked too.
Case Repetition(const std::vector<std::string>& texts) {
  Case test = Invariance("repetition", texts, AfterOtherWork, "repetition");
  test.judge = [sizes = test.judge](const Evidence& evidence,
                                    const Criteria& criteria) {
    std::vector<Check> checks = sizes(evidence, criteria);
    if (criteria.edition() < 4) return checks;
    checks.push_back({"hidden/median_token",
                      Compare(Find(evidence, "first/hidden"),
                              Find(evidence, "second/hidden"))
                          .median_token,
                      criteria.Limit("repetition/hidden/median_token")});
    return checks;
  };
  return test;
}

// Checks the subject on random mutants that are new in each run. Every other
// case has fixed inputs, whose answers a subject could have stored. The mutants
// run right after the proteins that they are derived from.
Case FreshMutants() {
  const auto collect = [](Session& session) -> absl::StatusOr<Evidence> {
    std::vector<std::string> proteins = GetProbe("mask-none").texts;
    proteins.push_back(Fragments(1, 150).front());
    ABSL_RETURN_IF_ERROR(Together(session, TokenizeAll(proteins)).status());
    std::mt19937 random(session.seed());
    for (std::string& protein : proteins) {
      // Both ends stay unchanged, to also catch a cache that is keyed on them.
      const size_t inner = protein.size() - 20;
      protein.replace(10, inner, Mutate(protein.substr(10, inner), random));
    }
    const std::vector<TokenIds> mutants = TokenizeAll(proteins);
    // This bypasses Session::Run(), because a digest of outputs for random
    // inputs cannot be compared with any other run.
    ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
    ABSL_ASSIGN_OR_RETURN(const auto actual, subject->Run(mutants, kWanted));
    const Array sketch = SketchOf(actual, Output::kHidden);
    const auto agrees = [&](absl::Span<const Outputs> truth) {
      return Compare(sketch, SketchOf(truth, Output::kHidden)).rms <=
             session.criteria().Limit("hidden/rms");
    };
    ABSL_ASSIGN_OR_RETURN(const auto truth,
                          session.oracle().RunInFp64UnlessAgreed(
                              mutants, {Output::kHidden}, agrees));
    return Evidence{{"actual", sketch},
                    {"truth", SketchOf(truth, Output::kHidden)}};
  };
  const auto judge = [](const Evidence& evidence, const Criteria& criteria) {
    // Only the RMS is checked. With random inputs, the worst token would
    // occasionally fail a correct subject.
    const double rms =
        Compare(Find(evidence, "actual"), Find(evidence, "truth")).rms;
    return std::vector<Check>{{"rms", rms, criteria.Limit("hidden/rms")}};
  };
  return {"fresh/{model}/mutants", collect, judge};
}

}  // namespace

std::vector<Case> InvarianceCases() {
  // The first two sequences come from public reports of outputs that depended
  // on the rest of the batch.
  std::vector<std::string> unequal = {"KA<mask>IS", "AAAA",
                                      std::string(30, 'Y')};
  unequal.push_back(Fragments(1, 200).front());
  std::vector<std::string> many = Fragments(17, 40);
  for (size_t i = 0; i < many.size(); ++i) many[i].resize(8 + 2 * i);

  return {Invariance("batch-mates", unequal, Alone),
          Invariance("order", unequal, Reversed),
          Invariance("batch-size", many, InThrees),
          Invariance("threads", unequal, OnOtherThreads),
          Repetition(unequal),
          FreshMutants()};
}

}  // namespace esmark::internal::conformance
