#include "conformance/oracle.h"

#include <cstdint>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hw/machine.h"

namespace esmark::internal::conformance {

EngineOptions JudgeOptions(const Model& model, Precision precision) {
  // 15B in fp64 would take 121 GB, and the subject needs memory too.
  const int64_t bytes = model.description.cost.parameters *
                        (precision == Precision::kFp64 ? 8 : 4);
  return {.precision = precision,
          .backend = "reference",
          .init_missing = model.init_missing,
          .stream_weights =
              bytes >= AvailableMemoryBytes().value_or(INT64_MAX) / 2};
}

absl::StatusOr<std::vector<Outputs>> Oracle::Run(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted) {
  if (!engine_) {
    ABSL_ASSIGN_OR_RETURN(
        engine_, Engine::Load(model_.folder, JudgeOptions(model_, precision_)));
  }
  return engine_->Run(sequences, wanted);
}

absl::StatusOr<std::vector<Outputs>> Oracle::RunInFp64UnlessAgreed(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted,
    Agrees agrees) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> truth, Run(sequences, wanted));
  if (precision_ == Precision::kFp64 || agrees(truth)) return truth;
  engine_.reset();
  precision_ = Precision::kFp64;
  return Run(sequences, wanted);
}

}  // namespace esmark::internal::conformance
