#ifndef ESMARK_LIBTORCH_JUDGE_RECORDING_OPERATORS_H_
#define ESMARK_LIBTORCH_JUDGE_RECORDING_OPERATORS_H_

#include "conformance/faults/judge_module.h"
#include "libtorch/reference/operators.h"

namespace esmark::internal {

// The reference operators for ESM, extended to record the inputs of each
// operator's last call.
class RecordingOperators final : public ReferenceOperators {
 public:
  explicit RecordingOperators(conformance::OperatorInputs& calls)
      : ReferenceOperators(at::kFloat), calls_(calls) {}

  at::Tensor Linear(const at::Tensor& x,
                    const DeviceLinear& linear) const override {
    calls_["linear"] = {{"x", ToArray(x)},
                        {"weight", ToArray(linear.weight)},
                        {"bias", ToArray(BiasOrZeros(linear))}};
    return ReferenceOperators::Linear(x, linear);
  }

  at::Tensor Normalize(const at::Tensor& x,
                       const DeviceNorm& norm) const override {
    Array epsilon({1});
    epsilon.values[0] = static_cast<float>(norm.epsilon);
    calls_["layer-norm"] = {{"x", ToArray(x)},
                            {"weight", ToArray(norm.weight)},
                            {"bias", ToArray(BiasOrZeros(norm))},
                            {"epsilon", epsilon}};
    return ReferenceOperators::Normalize(x, norm);
  }

  at::Tensor Gelu(const at::Tensor& x) const override {
    calls_["gelu"] = {{"x", ToArray(x)}};
    return ReferenceOperators::Gelu(x);
  }

  at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                    const Batch& batch) const override {
    calls_["rotary"] = {{"x", ToArray(x)}, {"inv_freq", ToArray(inv_freq)}};
    return ReferenceOperators::Rotate(x, inv_freq, batch);
  }

  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value,
                    const Batch& batch) const override {
    calls_["attention"] = {{"query", ToArray(query)},
                           {"key", ToArray(key)},
                           {"value", ToArray(value)}};
    return ReferenceOperators::Attend(query, key, value, batch);
  }

 private:
  conformance::OperatorInputs& calls_;
};

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_JUDGE_RECORDING_OPERATORS_H_
