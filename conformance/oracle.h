#ifndef ESMARK_CONFORMANCE_ORACLE_H_
#define ESMARK_CONFORMANCE_ORACLE_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/golden/golden.h"
#include "engine/engine.h"
#include "subject/model.h"

namespace esmark::internal::conformance {

// Returns the options with which the suite loads `model` onto the reference
// backend. Weights are streamed one block at a time if they would take half or
// more of the available memory.
EngineOptions JudgeOptions(const Model& model, Precision precision);

// Computes the expected outputs for inputs that have no golden. It runs the
// reference backend on the CPU, which is itself tested against the goldens. The
// model is loaded on first use.
class Oracle {
 public:
  using Agrees = absl::FunctionRef<bool(absl::Span<const Outputs> truth)>;

  // Uses fp32 if the model has goldens that validate it, because fp32 takes
  // half the time and memory of fp64. Otherwise uses fp64.
  Oracle(const Model& model, const Criteria& criteria)
      : model_(model),
        precision_(criteria.truth() != nullptr ? Precision::kFp32
                                               : Precision::kFp64) {}

  absl::StatusOr<std::vector<Outputs>> Run(absl::Span<const TokenIds> sequences,
                                           absl::Span<const Output> wanted);

  // Like Run(), but if `agrees` rejects the fp32 outputs, switches to fp64 for
  // good and returns the fp64 outputs. On a few sensitive proteins fp32 is
  // itself off by a whole budget, so it is trusted to pass a subject but not to
  // fail one.
  absl::StatusOr<std::vector<Outputs>> RunInFp64UnlessAgreed(
      absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted,
      Agrees agrees);

 private:
  Model model_;
  Precision precision_;
  std::optional<Engine> engine_;
};

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_ORACLE_H_
