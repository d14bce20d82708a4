#include "conformance/faults/planting.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "conformance/faults/backend_editor.h"
#include "engine/kernels/reference/backend.h"
#include "hw/topology.h"

namespace esmark {
namespace {

using Tensor = at::Tensor;

Tensor RoundRowsToInt8(const Tensor& x) {
  const Tensor step =
      x.abs().amax(-1, /*keepdim=*/true).clamp_min(1e-30).div(127);
  return x.div(step).round_().mul_(step);
}

class FaultyOperators final : public ReferenceOperators {
 public:
  FaultyOperators(const Fault& fault, Precision precision)
      : ReferenceOperators(at::kFloat),
        sound_(at::kFloat),
        fault_(fault),
        precision_(precision) {}

  Tensor Import(const Tensor& tensor) const override {
    return Round(sound_.Import(tensor));
  }

  Tensor Embed(const EmbedSpec& embed, const Batch& batch) const override {
    return Round(fault_.embed ? fault_.embed(sound_, embed, batch)
                              : sound_.Embed(embed, batch));
  }

  Tensor Linear(const Tensor& x, const LinearSpec& linear) const override {
    const bool int8 = precision_ == Precision::kInt8;
    const Tensor in = int8 ? RoundRowsToInt8(x) : x;
    const LinearSpec spec = {
        int8 ? RoundRowsToInt8(linear.weight) : linear.weight, linear.bias};
    return Round(fault_.linear ? fault_.linear(sound_, in, spec)
                               : sound_.Linear(in, spec));
  }

  Tensor Normalize(const Tensor& x, const NormSpec& norm) const override {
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
  Tensor Round(const Tensor& x) const {
    if (precision_ <= Precision::kFp32) return x;
    return x.to(precision_ == Precision::kFp16 ? at::kHalf : at::kBFloat16)
        .to(at::kFloat);
  }

  const ReferenceOperators sound_;
  const Fault& fault_;
  const Precision precision_;
};

}  // namespace

const std::vector<Fault>& AllFaults() {
  static const absl::NoDestructor all([] {
    std::vector<Fault> all;
    for (const auto kind :
         {EmbeddingFaults, AttentionFaults, ArithmeticFaults, ServingFaults}) {
      std::ranges::move(kind(), std::back_inserter(all));
    }
    return all;
  }());
  return *all;
}

absl::StatusOr<std::unique_ptr<Servant>> Plant(const Fault& fault,
                                               const std::string& model,
                                               const EngineOptions& options) {
  std::unique_ptr<Backend> backend = NewReferenceBackend(
      std::make_unique<FaultyOperators>(fault, options.precision),
      options.threads > 0 ? options.threads : ThreadBudget());
  if (fault.edit_block != nullptr)
    backend = EditBlocks(std::move(backend), fault.edit_block);
  ABSL_ASSIGN_OR_RETURN(Engine engine,
                        Engine::LoadOnto(std::move(backend), model, options));
  if (fault.serve != nullptr) return fault.serve(std::move(engine));
  return std::make_unique<Servant>(std::move(engine));
}

}  // namespace esmark
