#ifndef ESMARK_CONFORMANCE_ORACLE_H_
#define ESMARK_CONFORMANCE_ORACLE_H_

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/golden/golden.h"
#include "engine/engine.h"

namespace esmark {

// The reference backend on the CPU, which the goldens vouch for, as the source
// of truth for inputs that have none. It loads the model only when first asked.
class Oracle {
 public:
  using Agrees = absl::FunctionRef<bool(absl::Span<const Outputs> truth)>;

  // Where goldens vouch for fp32, it serves at half the time and memory of
  // fp64.
  Oracle(std::filesystem::path folder, const Standard& standard)
      : folder_(std::move(folder)),
        precision_(standard.truth() != nullptr ? Precision::kFp32
                                               : Precision::kFp64) {}

  absl::StatusOr<std::vector<Outputs>> Run(absl::Span<const TokenIds> sequences,
                                           absl::Span<const Output> wanted) {
    if (!engine_) {
      ABSL_ASSIGN_OR_RETURN(engine_,
                            Engine::Load(folder_, {.precision = precision_,
                                                   .backend = "reference"}));
    }
    return engine_->Run(sequences, wanted);
  }

  // On the odd sensitive protein, fp32 is itself off by a whole budget. So it
  // may pass a subject, but where they disagree, fp64 has the last word.
  absl::StatusOr<std::vector<Outputs>> Arbitrate(
      absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted,
      Agrees agrees) {
    ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> truth, Run(sequences, wanted));
    if (precision_ == Precision::kFp64 || agrees(truth)) return truth;
    engine_.reset();
    precision_ = Precision::kFp64;
    return Run(sequences, wanted);
  }

 private:
  std::filesystem::path folder_;
  Precision precision_;
  std::optional<Engine> engine_;
};

}  // namespace esmark

#endif  // ESMARK_CONFORMANCE_ORACLE_H_
