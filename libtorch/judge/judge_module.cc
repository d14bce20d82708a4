// Implements the interface in conformance/faults/judge_module.h.

#include "conformance/faults/judge_module.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/base/no_destructor.h"
#include "conformance/faults/backend_editor.h"
#include "libtorch/judge/faulty_operators.h"
#include "libtorch/judge/model_fault.h"
#include "libtorch/judge/recording_operators.h"
#include "libtorch/judge/rewired_operators.h"
#include "libtorch/reference/backend.h"

namespace esmark::internal {
namespace {

class AtenJudgeModule final : public conformance::JudgeModule {
 public:
  AtenJudgeModule() {
    for (const auto kind : {EmbeddingFaults, AttentionFaults, ArithmeticFaults})
      std::ranges::move(kind(), std::back_inserter(faults_));
  }

  std::vector<conformance::FaultDescription> ModelFaults() const override {
    std::vector<conformance::FaultDescription> descriptions;
    descriptions.reserve(faults_.size());
    for (const ModelFault& fault : faults_)
      descriptions.push_back(
          {fault.name, fault.caught_by, fault.cause, fault.advice});
    return descriptions;
  }

  std::vector<std::string> RoundingEffects() const override {
    std::vector<std::string> names;
    names.reserve(rounding_.size());
    for (const ModelFault& effect : rounding_) names.push_back(effect.name);
    return names;
  }

  std::unique_ptr<Backend> NewFaultyBackend(std::string_view name,
                                            Precision precision,
                                            int threads) const override {
    ModelFault fault;
    for (const std::vector<ModelFault>* kind : {&faults_, &rounding_}) {
      const auto found = std::ranges::find(*kind, name, &ModelFault::name);
      if (found != kind->end()) fault = *found;
    }
    std::unique_ptr<Backend> backend = NewReferenceBackend(
        std::make_unique<FaultyOperators>(fault, precision), threads);
    if (fault.edit_block == nullptr) return backend;
    return conformance::EditBlocks(
        std::move(backend), [fault, layer = 0](BlockSpec& spec) mutable {
          if (std::holds_alternative<AttentionSpec>(spec)) ++layer;
          return (fault.only_in_layer && layer != fault.only_in_layer) ||
                 fault.edit_block(spec);
        });
  }

  std::unique_ptr<Backend> NewRewiredBackend(
      const conformance::HeadWiring& wiring, int threads) const override {
    return NewReferenceBackend(std::make_unique<RewiredOperators>(wiring),
                               threads);
  }

  std::unique_ptr<Backend> NewRecordingBackend(
      conformance::OperatorInputs& inputs, int threads) const override {
    return NewReferenceBackend(std::make_unique<RecordingOperators>(inputs),
                               threads);
  }

 private:
  std::vector<ModelFault> faults_;
  const std::vector<ModelFault> rounding_ = EffectsOfRounding();
};

}  // namespace
}  // namespace esmark::internal

const esmark::internal::conformance::JudgeModule* EsmarkJudgeModule() {
  static const absl::NoDestructor<esmark::internal::AtenJudgeModule> module;
  return module.get();
}
