// Cases for faults that affect only unusual inputs. In 8 bits, their effect is
// within budget even on those inputs. So each case uses an input that magnifies
// its faults, and projects the subject's error onto each fault's effect: 0
// means that the fault is absent, and 1 that it is fully present.

#include <algorithm>
#include <cstddef>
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
#include "conformance/faults/planting.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

constexpr double kMostShareOfFault = 0.5;

absl::StatusOr<Array> HiddenWithFault(const Model& model,
                                      const std::string& fault,
                                      absl::Span<const TokenIds> sequences) {
  ABSL_ASSIGN_OR_RETURN(const auto faulty,
                        Plant({{.name = fault}}, model.folder,
                              JudgeOptions(model, Precision::kFp32)));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                        faulty->Run(sequences, {Output::kHidden}));
  return SketchOf(outputs, Output::kHidden);
}

Case SignatureCase(std::string id, const std::vector<std::string>& texts,
                   const std::vector<std::string>& faults) {
  const auto collect = [=](Session& session) -> absl::StatusOr<Evidence> {
    const std::vector<TokenIds> sequences = TokenizeAll(texts);
    ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> actual,
                          session.Run(sequences, {Output::kHidden}));
    ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> truth,
                          session.oracle().Run(sequences, {Output::kHidden}));
    Evidence evidence = {{"actual", SketchOf(actual, Output::kHidden)},
                         {"truth", SketchOf(truth, Output::kHidden)}};
    for (const std::string& fault : faults) {
      ABSL_ASSIGN_OR_RETURN(
          evidence[fault],
          HiddenWithFault(session.launch().model, fault, sequences));
    }
    return evidence;
  };
  const auto judge = [=](const Evidence& evidence, const Criteria&) {
    const Array& truth = Find(evidence, "truth");
    std::vector<Check> checks;
    for (const std::string& fault : faults) {
      const double share = ShareOf(Difference(Find(evidence, fault), truth),
                                   Difference(Find(evidence, "actual"), truth));
      checks.push_back({absl::StrCat("share_of_", fault), std::max(share, 0.0),
                        kMostShareOfFault});
    }
    return checks;
  };
  // In the larger models, the scale of the embedding has almost no effect on
  // the last layer.
  return {.id = std::move(id),
          .collect = collect,
          .judge = judge,
          .only_for = {"esm2-8m", "esm2-35m"},
          .first_edition = 4};
}

// Returns `protein` with two of every three residues replaced by `token`.
std::string MostlyReplaced(std::string_view protein, std::string_view token) {
  std::string text;
  for (size_t i = 0; i < protein.size(); ++i)
    absl::StrAppend(&text, i % 3 == 0 ? protein.substr(i, 1) : token);
  return text;
}

}  // namespace

std::vector<Case> SignatureCases() {
  std::vector<std::string> masked;
  std::vector<std::string> with_pad_tokens;
  for (const std::string& protein : Fragments(3, 45)) {
    masked.push_back(MostlyReplaced(protein, "<mask>"));
    with_pad_tokens.push_back(MostlyReplaced(protein, "<pad>"));
  }
  // Add a sequence without masks that is short enough to share a padded batch
  // with the others.
  masked.push_back(Fragments(1, 120).front());
  return {SignatureCase("mask/{model}/share-in-batch", masked,
                        {"padded-dropout-length", "pack-wide-mask-share"}),
          SignatureCase("parity/{model}/pad-token", with_pad_tokens,
                        {"padding-from-ids"})};
}

}  // namespace esmark::internal::conformance
