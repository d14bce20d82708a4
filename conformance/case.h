// Defines a conformance case: one check of a subject (the system under test),
// split into collecting evidence and judging it.

#ifndef ESMARK_CONFORMANCE_CASE_H_
#define ESMARK_CONFORMANCE_CASE_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_replace.h"
#include "conformance/session.h"
#include "engine/hub/pins.h"

namespace esmark::internal::conformance {

// The small summary of a case's outputs that is kept. The case is judged from
// its evidence alone.
using Evidence = Arrays;

// The placeholder in a case id that IdFor() replaces with the model's name.
inline constexpr std::string_view kModelInId = "{model}";

inline std::string IdFor(std::string_view pattern, std::string_view model) {
  return absl::StrReplaceAll(pattern, {{kModelInId, model}});
}

// Returns whether the ESM-2 cases apply to `model`. This is
// Model::fits_suites() given only the name, so the suites must already have
// accepted the model.
inline bool FitsSuites(std::string_view model) {
  const ModelPin* pin = FindPin(model);
  return pin == nullptr || pin->is_esm2;
}

// Returns whether `subject` must do work that `needs` a capability. The work is
// optional only if the subject does not claim that capability. Otherwise a
// subject could refuse just the requests that it gets wrong.
inline bool IsRequired(std::optional<Capability> needs,
                       const SubjectRecord& subject) {
  return !needs || subject.Supports(*needs);
}

// One conformance case. `collect` runs the subject and `judge` checks the
// evidence. They are separate so that `esmark verify` can repeat the judging
// without the subject or the weights.
struct Case {
  bool AppliesTo(std::string_view model, bool is_classifier = false) const {
    if (heads == (is_classifier ? Heads::kLanguageModel : Heads::kClassifier))
      return false;
    if (needs_pretrained_weights && HasRandomWeights(model)) return false;
    return only_for.empty() ? FitsSuites(model)
                            : absl::c_linear_search(only_for, model);
  }

  bool IsIn(int edition) const {
    return first_edition <= edition && edition <= last_edition;
  }

  std::string id;
  std::function<absl::StatusOr<Evidence>(Session&)> collect;

  // Must accept arbitrary evidence without crashing, and must fail evidence
  // that is missing or has the wrong shape.
  std::function<std::vector<Check>(const Evidence&, const Criteria&)> judge;

  std::optional<Capability> needs;

  // The models that the case applies to. If this is empty, it applies to every
  // model for which FitsSuites() is true.
  std::vector<std::string_view> only_for;
  // The range of editions of the suite that include the case. A case that has
  // left the suite stays defined, for `esmark verify` and as an ordinary test.
  int first_edition = 1;
  int last_edition = kEdition;
  bool needs_pretrained_weights = false;

  enum class Heads { kAny, kLanguageModel, kClassifier };
  Heads heads = Heads::kAny;  // The output heads that the case can judge.
};

// Runs one case and returns its record. `evidence` stays empty unless the case
// got as far as being judged.
CaseRecord RunCase(const Case& test, Session& session, Evidence& evidence);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASE_H_
