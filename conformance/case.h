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

namespace esmark::conformance {

// The little that is kept of a case's outputs, and from which alone it is
// judged.
using Evidence = Arrays;

// Where an id has the model's name.
inline constexpr std::string_view kModelInId = "{model}";

inline std::string IdFor(std::string_view pattern, std::string_view model) {
  return absl::StrReplaceAll(pattern, {{kModelInId, model}});
}

// As Model::fits_suites(), by the name of a model that the suites have
// accepted.
inline bool FitsSuites(std::string_view model) {
  const ModelPin* pin = FindPin(model);
  return pin == nullptr || pin->is_esm2;
}

// Work that needs a feature is optional only for a subject that does not claim
// it. Otherwise one could refuse just the requests that it gets wrong.
inline bool IsRequired(std::optional<Capability> needs,
                       const SubjectRecord& subject) {
  return !needs || subject.Supports(*needs);
}

// A case has two halves, so that `esmark verify` can repeat the second without
// the subject or the weights.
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

  // Must bear any evidence at all, and fail what is missing or misshapen.
  std::function<std::vector<Check>(const Evidence&, const Criteria&)> judge;

  std::optional<Capability> needs;

  // Models. None stands for all that fit the suites.
  std::vector<std::string_view> only_for;
  // The editions of the suite that have it. A case that has left the suite
  // stays here, for `esmark verify` and as an ordinary test.
  int first_edition = 1;
  int last_edition = kEdition;
  bool needs_pretrained_weights = false;

  enum class Heads { kAny, kLanguageModel, kClassifier };
  Heads heads = Heads::kAny;  // Those that it can judge.
};

// Runs one case. `evidence` stays empty unless it got as far as being judged.
CaseRecord RunCase(const Case& test, Session& session, Evidence& evidence);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_CASE_H_
