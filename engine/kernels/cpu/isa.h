#ifndef ESMARK_ENGINE_KERNELS_CPU_ISA_H_
#define ESMARK_ENGINE_KERNELS_CPU_ISA_H_

#include <array>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/precision.h"

namespace esmark::internal::cpu {

// An instruction set that this machine supports, with its kernels.
struct Isa {
  bool Has(Format format) const {
    return kernels[static_cast<int>(format)] != nullptr;
  }

  // Requires Has(format), which holds for fp32 and for what FormatFor()
  // returns.
  const Kernels& KernelsFor(Format format) const {
    return *kernels[static_cast<int>(format)];
  }

  // Returns the fastest format within the error budget of `precision`, or
  // Unimplemented for fp64.
  absl::StatusOr<Format> FormatFor(Precision precision) const;

  std::string_view name;

  // True if esmark's tests have never run on a CPU with this instruction set.
  // Its kernels must then pass PassesSelfCheck() before a model relies on them.
  bool needs_self_check = false;

  // Indexed by Format. An entry is null if this instruction set does not use
  // that format.
  std::array<const Kernels*, kFormats.size()> kernels = {};
  MatrixUnit matrix_unit = nullptr;

  // The formats that serve Precision::kBf16 and Precision::kInt8.
  Format bf16 = Format::kFp16Weights;
  Format int8 = Format::kFp16Weights;
};

// Returns the instruction sets that this machine supports, best first. There is
// always at least one.
absl::Span<const Isa> AvailableIsas();

// Returns the instruction set called `name`, or the best one if `name` is
// empty. Returns InvalidArgument for an unknown name, and Unavailable if this
// machine lacks that instruction set.
absl::StatusOr<const Isa*> FindIsa(std::string_view name);

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_ISA_H_
