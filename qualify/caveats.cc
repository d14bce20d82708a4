#include "qualify/caveats.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "conformance/faults/blind_spots.h"
#include "qualify/plan.h"

namespace esmark::internal::qualify {

void DeriveCaveats(Result& result) {
  std::erase_if(result.findings, [](const Finding& finding) {
    return finding.id == "no-goldens" || finding.id == "other-precision" ||
           finding.id == "no-fp64" || finding.id == "wrong-kernels" ||
           finding.id == "random-weights";
  });
  if (result.settings.random_weights) {
    result.findings.insert(
        result.findings.begin(),
        {"random-weights", Severity::kWarning,
         "The weights were random, so this is no qualification with pretrained "
         "weights.",
         "Answers were judged against the reference backend in fp64, with the "
         "budgets of the pinned model nearest in size."});
  }
  for (const ModelRecord& model : result.models) {
    if (model.truth == "goldens" || result.settings.random_weights) continue;
    result.findings.push_back(
        {"no-goldens", Severity::kWarning,
         absl::StrCat(model.name,
                      " has no goldens, so it was judged against the reference "
                      "backend in fp64."),
         "Its budgets are those of the pinned model nearest in size."});
  }
  for (const SubjectRecord& subject : result.subjects) {
    if (subject.notes.contains("fp64") && subject.notes.at("fp64") != "yes") {
      result.findings.push_back(
          {"no-fp64", Severity::kWarning,
           "The device has no fp64, so what needs it was computed on the CPU.",
           "That is the truth for fresh inputs, and rotary's angles. No case "
           "is lost."});
    }
    if (subject.notes.contains("wrong_kernels")) {
      result.findings.push_back(
          {"wrong-kernels", Severity::kError,
           absl::StrCat("These kernels gave wrong values in a self-check: ",
                        subject.notes.at("wrong_kernels"), "."),
           "Slower ones ran in their place, and the verdict is about those. "
           "Either the kernels or the hardware are at fault."});
    }
    const std::string& asked = PrecisionOf(result, subject.label).name();
    const auto real = subject.notes.find("precision");
    if (real == subject.notes.end() || real->second == asked) continue;
    result.findings.push_back(
        {"other-precision", Severity::kWarning,
         absl::StrCat(subject.label, " was asked for ", asked,
                      ", but says that it ran ", real->second, "."),
         "This run says nothing of its arithmetic in that precision."});
  }
  // The table of which cases detect which faults holds only for the current
  // edition's budgets.
  if (EditionOf(result) < kEdition) return;
  const Precision precision =
      result.settings.precision.precision().value_or(Precision::kFp32);
  result.blind_spots.clear();
  if (IsBelowFp32(precision) && result.command != "bench" &&
      result.verdict == Verdict::kPass) {
    result.blind_spots = conformance::BlindSpots(precision, result.cases);
  }
}

}  // namespace esmark::internal::qualify
