#ifndef ESMARK_LIBTORCH_JUDGE_FAULTY_OPERATORS_H_
#define ESMARK_LIBTORCH_JUDGE_FAULTY_OPERATORS_H_

#include <utility>

#include "engine/kernels/precision.h"
#include "libtorch/judge/model_fault.h"
#include "libtorch/judge/roundings.h"
#include "libtorch/reference/operators.h"

namespace esmark::internal {

// The reference operators with `fault` in them. They compute in fp32, and round
// their results to `precision`.
class FaultyOperators final : public ReferenceOperators {
 public:
  using Tensor = at::Tensor;

  FaultyOperators(ModelFault fault, Precision precision)
      : ReferenceOperators(at::kFloat),
        sound_(at::kFloat),
        fault_(std::move(fault)),
        precision_(precision) {}

  Tensor Import(const Tensor& tensor) const override {
    return Round(sound_.Import(tensor));
  }

  Tensor Embed(const DeviceEmbed& embed, const Batch& batch) const override {
    return Round(fault_.embed ? fault_.embed(sound_, embed, batch)
                              : sound_.Embed(embed, batch));
  }

  Tensor Linear(const Tensor& x, const DeviceLinear& linear) const override {
    const Tensor in = AsOperand(x);
    const DeviceLinear spec = {AsOperand(linear.weight), linear.bias};
    return Round(fault_.linear ? fault_.linear(sound_, in, spec)
                               : sound_.Linear(in, spec));
  }

  Tensor Normalize(const Tensor& x, const DeviceNorm& norm) const override {
    return Round(fault_.normalize ? fault_.normalize(sound_, x, norm)
                                  : sound_.Normalize(x, norm));
  }

  Tensor Gelu(const Tensor& x) const override {
    return Round(fault_.gelu ? fault_.gelu(sound_, x) : sound_.Gelu(x));
  }

  Tensor Positions(const Batch& batch) const override {
    return fault_.positions ? fault_.positions(sound_.Positions(batch))
                            : sound_.Positions(batch);
  }

  Tensor Rotate(const Tensor& x, const Tensor& inv_freq,
                const Batch& batch) const override {
    return Round(fault_.rotate
                     ? fault_.rotate(sound_, x, inv_freq, batch)
                     : ReferenceOperators::Rotate(x, inv_freq, batch));
  }

  Tensor Attend(const Tensor& query, const Tensor& key, const Tensor& value,
                const Batch& batch) const override {
    return Round(fault_.attend ? fault_.attend(sound_, query, key, value, batch)
                               : sound_.Attend(query, key, value, batch));
  }

 private:
  // Returns `x` rounded or quantized as a matmul operand is at `precision_`.
  Tensor AsOperand(const Tensor& x) const {
    if (precision_ == Precision::kTf32) return RoundToTf32(x);
    if (precision_ == Precision::kInt8) return QuantizeRowsToInt8(x);
    return precision_ == Precision::kFp8 ? QuantizeToFp8(x) : x;
  }

  // Returns `x` rounded to the dtype in which tensors are stored at
  // `precision_`.
  Tensor Round(const Tensor& x) const {
    if (!IsBelowFp32(EnginePrecision(precision_))) return x;
    return RoundTo(precision_ == Precision::kFp16 ? at::kHalf : at::kBFloat16,
                   x);
  }

  const ReferenceOperators sound_;
  const ModelFault fault_;
  const Precision precision_;
};

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_JUDGE_FAULTY_OPERATORS_H_
