#ifndef ESMARK_CONFORMANCE_ORACLE_H_
#define ESMARK_CONFORMANCE_ORACLE_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/golden/golden.h"
#include "engine/engine.h"
#include "subject/model.h"

namespace esmark::conformance {

// The options with which the judge loads `model` onto the reference backend. It
// holds one block at a time if the whole would crowd the memory.
EngineOptions JudgeOptions(const Model& model, Precision precision);

// The reference backend on the CPU, which the goldens vouch for, as the source
// of truth for inputs that have none. It loads the model only when first asked.
class Oracle {
 public:
  using Agrees = absl::FunctionRef<bool(absl::Span<const Outputs> truth)>;

  // Where goldens vouch for fp32, it serves at half the time and memory of
  // fp64.
  Oracle(const Model& model, const Criteria& criteria)
      : model_(model),
        precision_(criteria.truth() != nullptr ? Precision::kFp32
                                               : Precision::kFp64) {}

  absl::StatusOr<std::vector<Outputs>> Run(absl::Span<const TokenIds> sequences,
                                           absl::Span<const Output> wanted);

  // On the odd sensitive protein, fp32 is itself off by a whole budget. So it
  // may pass a subject, but where they disagree, fp64 has the last word.
  absl::StatusOr<std::vector<Outputs>> Arbitrate(
      absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted,
      Agrees agrees);

 private:
  Model model_;
  Precision precision_;
  std::optional<Engine> engine_;
};

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_ORACLE_H_
