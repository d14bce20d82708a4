#include "libtorch/accelerator/kernel_checks.h"

#include <cstdint>
#include <exception>
#include <vector>

#include "ATen/ops/arange.h"
#include "absl/functional/function_ref.h"
#include "c10/util/accumulate.h"
#include "libtorch/accelerator/device_batch.h"
#include "libtorch/accelerator/operators.h"
#include "libtorch/device/operator_watch.h"
#include "libtorch/reference/operators.h"

namespace esmark::internal::accelerator {
namespace {

// Returns scattered values from -1 to 1 that every dtype holds exactly, in fp64
// on the CPU.
at::Tensor SampleValues(at::IntArrayRef shape) {
  return at::arange(c10::multiply_integers(shape), at::kDouble)
      .square()
      .sin()
      .mul(64)
      .round()
      .div(64)
      .view(shape);
}

KernelCheck Compare(absl::FunctionRef<at::Tensor()> kernel,
                    const at::Tensor& expected, double tolerance) {
  try {
    const OperatorWatch watch;
    const at::Tensor actual = kernel().cpu().to(at::kDouble);
    if (!watch.fallbacks().empty()) return KernelCheck::kUnsupported;
    return actual.sizes() == expected.sizes() &&
                   actual.allclose(expected, /*rtol=*/0, tolerance)
               ? KernelCheck::kPassed
               : KernelCheck::kWrong;
  } catch (const std::exception&) {
    return KernelCheck::kUnsupported;
  }
}

}  // namespace

KernelCheck CheckAttention(const PackedKernel& kernel, int64_t head_size,
                           const at::TensorOptions& options) {
  constexpr int kHeads = 2;
  constexpr double kScale = 0.5;
  Batch batch;
  for (const int length : {5, 70, 19}) batch.Add(std::vector<int32_t>(length));
  const at::Tensor sample =
      SampleValues({batch.tokens(), 3, kHeads, head_size});
  const at::Tensor expected =
      ReferenceOperators(at::dtype(at::kDouble))
          .Attend(sample.select(1, 0).mul(kScale), sample.select(1, 1),
                  sample.select(1, 2), batch);
  // The three are views of one tensor, as in an attention block.
  const at::Tensor qkv = ReferenceOperators(options).Import(sample);
  const DeviceBatch layout(batch, options);
  return Compare(
      [&] {
        return layout.Attend(
            {qkv.select(1, 0), qkv.select(1, 1), qkv.select(1, 2), kScale},
            &kernel);
      },
      expected, /*tolerance=*/qkv.element_size() < 4 ? 0.05 : 1e-4);
}

KernelCheck CheckAddMatmul(const at::TensorOptions& options) {
  const at::Tensor x = SampleValues({19, 64});
  const at::Tensor weight = SampleValues({40, 64});
  // These would lose their fractions if they were rounded to 16 bits.
  const at::Tensor residual = SampleValues({19, 40}).add(300);
  const ReferenceOperators factors(options);
  at::Tensor sums = ReferenceOperators(StreamOptions(options)).Import(residual);
  const at::Tensor expected = residual.addmm(x, weight.t());
  return Compare(
      [&] {
        AddMatmul(factors.Import(x), factors.Import(weight), sums);
        return sums;
      },
      expected, /*tolerance=*/1e-3);
}

}  // namespace esmark::internal::accelerator
