#include "libtorch/accelerator/packed_kernels.h"

#include <array>
#include <optional>

#include "ATen/ops/_efficient_attention_forward.h"
#include "ATen/ops/_flash_attention_forward.h"
#include "absl/types/span.h"

namespace esmark::internal::accelerator {
namespace {

// FlashAttention needs a 16-bit dtype, and an Ampere GPU or later.
at::Tensor Flash(const Qkv& qkv, const at::Tensor& offsets, int longest) {
  return std::get<0>(at::_flash_attention_forward(
      qkv.query, qkv.key, qkv.value, offsets, offsets, longest, longest,
      /*dropout_p=*/0, /*is_causal=*/false, /*return_debug_mask=*/false,
      qkv.scale));
}

at::Tensor MemoryEfficient(const Qkv& qkv, const at::Tensor& offsets,
                           int longest) {
  return std::get<0>(at::_efficient_attention_forward(
                         qkv.query.unsqueeze(0), qkv.key.unsqueeze(0),
                         qkv.value.unsqueeze(0), /*bias=*/std::nullopt, offsets,
                         offsets, longest, longest, /*dropout_p=*/0,
                         /*custom_mask_type=*/0, /*compute_log_sumexp=*/false,
                         qkv.scale))
      .squeeze(0);
}

constexpr auto kCudaKernels = std::to_array<PackedKernel>(
    {{"variable-length flash", Flash},
     {"variable-length memory-efficient", MemoryEfficient}});

}  // namespace

absl::Span<const PackedKernel> CudaKernels() { return kCudaKernels; }

}  // namespace esmark::internal::accelerator
