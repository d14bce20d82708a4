#ifndef ESMARK_ENGINE_KERNELS_CPU_ISA_H_
#define ESMARK_ENGINE_KERNELS_CPU_ISA_H_

#include <array>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/precision.h"

namespace esmark::cpu {

// An instruction set that this machine runs.
struct Isa {
  bool Has(Format format) const {
    return kernels[static_cast<int>(format)] != nullptr;
  }

  // Requires Has(format), which holds for fp32 and for what FormatFor()
  // returns.
  const Kernels& KernelsFor(Format format) const {
    return *kernels[static_cast<int>(format)];
  }

  // Returns the fastest format within the budget of `precision`.
  absl::StatusOr<Format> FormatFor(Precision precision) const;

  std::string_view name;

  // Whether esmark's tests have never run on a CPU that has it. Its kernels
  // must then pass PassesSelfCheck() before a model relies on them.
  bool needs_self_check = false;

  // By format. Null for those that this instruction set has no use for.
  std::array<const Kernels*, kFormats.size()> kernels = {};
  MatrixUnit matrix_unit = nullptr;

  Format bf16 = Format::kFp16Weights;
  Format int8 = Format::kFp16Weights;
};

// Best first, and never empty.
absl::Span<const Isa> AvailableIsas();

// An empty name is the best. An unknown one is InvalidArgument, and one that
// this machine lacks is Unavailable.
absl::StatusOr<const Isa*> FindIsa(std::string_view name);

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_ISA_H_
