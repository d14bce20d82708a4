#ifndef ESMARK_CONFORMANCE_CASES_ACTIVATIONS_H_
#define ESMARK_CONFORMANCE_CASES_ACTIVATIONS_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/kernels/precision.h"
#include "engine/text/tokenizer.h"
#include "subject/model.h"

namespace esmark::conformance {

struct OperatorSample {
  Arrays inputs;
  Array output;  // Computed in fp64.
};

// Returns what the operator `name` is given in the model's first layer when it
// runs on `ids`, changed by `edit`, and rounded so that `precision` holds it
// exactly. Any error that a subject then makes is the operator's own.
absl::StatusOr<OperatorSample> SampleOperator(
    const Model& model, const TokenIds& ids, const std::string& name,
    Precision precision, absl::FunctionRef<void(Arrays&)> edit);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_CASES_ACTIVATIONS_H_
