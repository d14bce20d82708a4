#ifndef ESMARK_ENGINE_KERNELS_CPU_ISA_H_
#define ESMARK_ENGINE_KERNELS_CPU_ISA_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/precision.h"

namespace esmark::cpu {

// An instruction set that this machine runs.
struct Isa {
  const Kernels& KernelsFor(Format format) const {
    return format == Format::kBf16Pairs ? *bf16_pair_kernels : *fp32_kernels;
  }

  // Returns the fastest format within the budget of `precision`.
  absl::StatusOr<Format> FormatFor(Precision precision) const;

  std::string_view name;
  const Kernels* fp32_kernels = nullptr;
  // Slow but right where the hardware has no bf16 products, which lets any
  // machine test them.
  const Kernels* bf16_pair_kernels = nullptr;
  bool multiplies_bf16 = false;
};

// Best first, and never empty.
absl::Span<const Isa> AvailableIsas();

// An empty name is the best. An unknown one is InvalidArgument, and one that
// this machine lacks is Unavailable.
absl::StatusOr<const Isa*> FindIsa(std::string_view name);

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_ISA_H_
