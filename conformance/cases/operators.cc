// Cases that compare each operator in isolation with fp64. In 16 bits, the
// rounding error of a whole model hides subtle faults, but that of a single
// operator does not.

#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "conformance/cases/activations.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

struct OperatorCase {
  std::string id;
  std::string name;
  int residues = 131;
  void (*edit)(Arrays& inputs) = [](Arrays& /*inputs*/) {};

  absl::StatusOr<Evidence> Collect(Session& session) const {
    ABSL_ASSIGN_OR_RETURN(
        OperatorSample sample,
        SampleOperator(session.launch().model,
                       Tokenize(Fragments(1, residues).front()), name,
                       session.launch().precision, edit));
    ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
    ABSL_ASSIGN_OR_RETURN(Array actual,
                          subject->RunOperator(name, sample.inputs));
    if (actual.shape != sample.output.shape) {
      return absl::DataLossError(absl::StrCat(
          "the subject wrote y with shape ", FormatShape(actual.shape),
          ", not ", FormatShape(sample.output.shape)));
    }
    session.AddToDigest(actual);
    // Reshape to one row per token, instead of one per token and head.
    const int64_t tokens = actual.shape[0];
    actual.shape =
        sample.output.shape = {tokens, std::ssize(actual.values) / tokens};
    return Evidence{{"actual", Sketch(actual)},
                    {"truth", Sketch(sample.output)}};
  }

  std::vector<Check> Judge(const Evidence& evidence,
                           const Criteria& criteria) const {
    std::vector<Check> checks;
    CheckDistance(Find(evidence, "actual"), Find(evidence, "truth"), criteria,
                  id,
                  /*label=*/"", checks);
    return checks;
  }
};

// Makes the variance small enough for epsilon to matter.
void Shrink(Arrays& inputs) {
  for (float& value : inputs["x"].values) value /= 256;
}

// Maps the values into (-4, -2], where the tanh approximation of GELU has its
// largest relative error.
void FoldIntoTail(Arrays& inputs) {
  for (float& value : inputs["x"].values)
    value = -2 - std::fmod(std::abs(value), 2.0f);
}

}  // namespace

std::vector<Case> OperatorCases() {
  std::vector<Case> cases;
  for (const OperatorCase& test : std::vector<OperatorCase>{
           {"linear", "linear"},
           {"layer-norm", "layer-norm"},
           {.id = "layer-norm-epsilon", .name = "layer-norm", .edit = Shrink},
           {"gelu", "gelu"},
           {.id = "gelu-tail", .name = "gelu", .edit = FoldIntoTail},
           // The error from a wrong RoPE frequency grows with the position.
           {.id = "rotary", .name = "rotary", .residues = 1500},
           {"attention", "attention"},
       }) {
    cases.push_back({"operator/{model}/" + test.id,
                     std::bind_front(&OperatorCase::Collect, test),
                     std::bind_front(&OperatorCase::Judge, test),
                     Capability::kOperators});
  }
  return cases;
}

}  // namespace esmark::internal::conformance
