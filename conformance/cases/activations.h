// Samples real activations of a model, as inputs for the operator cases.

#ifndef ESMARK_CONFORMANCE_CASES_ACTIVATIONS_H_
#define ESMARK_CONFORMANCE_CASES_ACTIVATIONS_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/kernels/precision.h"
#include "engine/text/tokenizer.h"
#include "subject/model.h"

namespace esmark::internal::conformance {

struct OperatorSample {
  Arrays inputs;
  Array output;  // Computed in fp64.
};

// Returns the inputs that the operator `name` receives in the model's first
// layer when the model runs on `ids`, and the operator's fp64 output. The
// inputs are first changed by `edit` and then rounded so that `precision`
// represents them exactly. Any error that a subject makes on them therefore
// comes from the operator itself.
absl::StatusOr<OperatorSample> SampleOperator(
    const Model& model, const TokenIds& ids, const std::string& name,
    Precision precision, absl::FunctionRef<void(Arrays&)> edit);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_ACTIVATIONS_H_
