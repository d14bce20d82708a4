#include "engine/kernels/cpu/amx.h"

#include "ATen/native/CPUBlas.h"

namespace esmark::cpu {

bool HasAmx() { return at::native::cpublas::could_pack(at::kBFloat16); }

void MultiplyOnAmx(const MatrixProduct& product) {
  // A tile of bf16 pairs is already in the order that oneDNN calls VNNI. It
  // compiles a kernel for each shape, and with whole tiles there are only a
  // few.
  const int inputs = 2 * product.steps;
  at::native::cpublas::brgemm(
      product.outputs, product.tokens, inputs, /*ld_a=*/inputs,
      /*ld_b=*/product.tokens, /*ld_c=*/product.tokens, product.add,
      reinterpret_cast<const at::BFloat16*>(product.weights),
      reinterpret_cast<const at::BFloat16*>(product.operand), product.sums,
      /*is_vnni=*/true);
  // LibTorch would skip setting the tiles up next time, though others may use
  // them meanwhile.
  at::native::cpublas::brgemm_release();
}

}  // namespace esmark::cpu
