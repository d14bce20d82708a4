// Cases that compare a subject's tokenizer with transformers' EsmTokenizer.

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"

namespace esmark::internal::conformance {
namespace {

// Flatten() writes this marker after each sequence's ids.
constexpr float kEnd = -0.5;

Array Flatten(absl::Span<const TokenIds> sequences) {
  Array flat;
  for (const TokenIds& ids : sequences) {
    flat.values.insert(flat.values.end(), ids.begin(), ids.end());
    flat.values.push_back(kEnd);
  }
  flat.shape = {std::ssize(flat.values)};
  return flat;
}

Case Ids(const std::string& id, const std::string& probe) {
  const auto collect = [probe](Session& session) -> absl::StatusOr<Evidence> {
    ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
    int passes = 1;
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<TokenIds> ids,
        subject->Tokenize(GetTokenizerProbe(probe).texts, passes));
    session.AddToDigest(Flatten(ids));
    return Evidence{{"ids", Flatten(ids)}};
  };
  const auto judge = [probe](const Evidence& evidence,
                             const Criteria& /*criteria*/) {
    const std::vector<float>& flat = Find(evidence, "ids").values;
    double wrong = 0;
    auto start = flat.begin();
    for (const TokenIds& expected : GetTokenizerProbe(probe).sequences) {
      const auto end = std::find(start, flat.end(), kEnd);
      if (!std::equal(start, end, expected.begin(), expected.end())) ++wrong;
      start = end == flat.end() ? end : end + 1;
    }
    return std::vector<Check>{{"wrong_texts", wrong, 0}};
  };
  return {id, collect, judge, Capability::kTokenize};
}

// Checks that running texts gives the same outputs as running their token ids.
Case Texts() {
  const auto collect = [](Session& session) -> absl::StatusOr<Evidence> {
    const Probe& probe = GetProbe("mask-many");
    ABSL_ASSIGN_OR_RETURN(const auto by_id,
                          session.Run(probe.sequences, {Output::kHidden}));
    ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
    ABSL_ASSIGN_OR_RETURN(const auto by_text,
                          subject->RunTexts(probe.texts, {Output::kHidden}));
    return Evidence{{"ids", SketchOf(by_id, Output::kHidden)},
                    {"texts", SketchOf(by_text, Output::kHidden)}};
  };
  const auto judge = [](const Evidence& evidence, const Criteria& criteria) {
    std::vector<Check> checks;
    CheckDistance(Find(evidence, "texts"), Find(evidence, "ids"), criteria,
                  "invariance/hidden", "", checks);
    return checks;
  };
  return {"tokenizer/{model}/run", collect, judge, Capability::kTokenize};
}

}  // namespace

std::vector<Case> TokenizerCases() {
  return {Ids("tokenizer/rules", "rules"),
          Ids("tokenizer/random-text", "random"), Texts()};
}

}  // namespace esmark::internal::conformance
