#include "conformance/oracle.h"

#include <cstdint>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hw/machine.h"

namespace esmark {

absl::StatusOr<std::vector<Outputs>> Oracle::Run(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted) {
  if (!engine_) {
    // 15B in fp64 would take 121 GB, and the subject needs memory too.
    const int64_t bytes = model_.description.cost.parameters *
                          (precision_ == Precision::kFp64 ? 8 : 4);
    const bool fits = bytes < AvailableMemoryBytes().value_or(INT64_MAX) / 2;
    ABSL_ASSIGN_OR_RETURN(
        engine_,
        Engine::Load(model_.folder, {.precision = precision_,
                                     .backend = "reference",
                                     .init_missing = model_.init_missing,
                                     .stream_weights = !fits}));
  }
  return engine_->Run(sequences, wanted);
}

absl::StatusOr<std::vector<Outputs>> Oracle::Arbitrate(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted,
    Agrees agrees) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> truth, Run(sequences, wanted));
  if (precision_ == Precision::kFp64 || agrees(truth)) return truth;
  engine_.reset();
  precision_ = Precision::kFp64;
  return Run(sequences, wanted);
}

}  // namespace esmark
