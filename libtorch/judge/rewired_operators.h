#ifndef ESMARK_LIBTORCH_JUDGE_REWIRED_OPERATORS_H_
#define ESMARK_LIBTORCH_JUDGE_REWIRED_OPERATORS_H_

#include <iterator>

#include "ATen/ops/zeros_like.h"
#include "conformance/faults/judge_module.h"
#include "libtorch/reference/operators.h"

namespace esmark::internal {

// The reference operators in fp32, with attention heads dead or swapped.
class RewiredOperators final : public ReferenceOperators {
 public:
  explicit RewiredOperators(const conformance::HeadWiring& wiring)
      : ReferenceOperators(at::kFloat), wiring_(wiring) {}

  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value,
                    const Batch& batch) const override {
    at::Tensor sound = ReferenceOperators::Attend(query, key, value, batch);
    if (wiring_.empty()) return sound;
    at::Tensor rewired = at::zeros_like(sound);
    for (int head = 0; head < std::ssize(wiring_); ++head) {
      if (wiring_[head] != conformance::kDeadHead)
        rewired.select(1, head).copy_(sound.select(1, wiring_[head]));
    }
    return rewired;
  }

 private:
  const conformance::HeadWiring& wiring_;
};

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_JUDGE_REWIRED_OPERATORS_H_
