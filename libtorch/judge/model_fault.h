#ifndef ESMARK_LIBTORCH_JUDGE_MODEL_FAULT_H_
#define ESMARK_LIBTORCH_JUDGE_MODEL_FAULT_H_

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libtorch/reference/operators.h"

namespace esmark::internal {

// A fault that replaces one part of the reference backend. Each replacement
// function receives the correct operators, so that it can delegate to them.
struct ModelFault {
  using Tensor = at::Tensor;
  using Ops = ReferenceOperators;

  // FaultDescription documents these four fields.
  std::string name;
  std::string caught_by;
  std::string cause;
  std::string advice;

  bool (*edit_block)(BlockSpec&) = nullptr;  // As for EditBlocks().
  std::optional<int> only_in_layer;  // Limits `edit_block`. Counts from 1.
  Tensor (*embed)(const Ops&, const DeviceEmbed&, const Batch&) = nullptr;
  Tensor (*linear)(const Ops&, const Tensor&, const DeviceLinear&) = nullptr;
  Tensor (*normalize)(const Ops&, const Tensor&, const DeviceNorm&) = nullptr;
  Tensor (*gelu)(const Ops&, const Tensor&) = nullptr;
  Tensor (*positions)(const Tensor& sound) = nullptr;
  Tensor (*rotate)(const Ops&, const Tensor&, const Tensor& inv_freq,
                   const Batch&) = nullptr;
  Tensor (*attend)(const Ops&, const Tensor& query, const Tensor& key,
                   const Tensor& value, const Batch&) = nullptr;
};

std::vector<ModelFault> EmbeddingFaults();
std::vector<ModelFault> AttentionFaults();
std::vector<ModelFault> ArithmeticFaults();

// See JudgeModule::RoundingEffects().
std::vector<ModelFault> EffectsOfRounding();

// An `edit_block` function that applies `kEdit` to the blocks of type Spec.
template <typename Spec, void (*kEdit)(Spec&)>
bool Edit(BlockSpec& block) {
  if (auto* spec = std::get_if<Spec>(&block)) kEdit(*spec);
  return true;
}

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_JUDGE_MODEL_FAULT_H_
