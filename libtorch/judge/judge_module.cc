// The module's side of conformance/faults/judge_module.h.

#include "conformance/faults/judge_module.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "conformance/faults/backend_editor.h"
#include "libtorch/judge/faulty_operators.h"
#include "libtorch/judge/model_fault.h"
#include "libtorch/judge/recording_operators.h"
#include "libtorch/reference/backend.h"

namespace esmark {
namespace {

class AtenJudgeModule final : public JudgeModule {
 public:
  AtenJudgeModule() {
    for (const auto kind : {EmbeddingFaults, AttentionFaults, ArithmeticFaults})
      std::ranges::move(kind(), std::back_inserter(faults_));
  }

  std::vector<FaultDescription> ModelFaults() const override {
    std::vector<FaultDescription> descriptions;
    descriptions.reserve(faults_.size());
    for (const ModelFault& fault : faults_)
      descriptions.push_back(
          {fault.name, fault.caught_by, fault.cause, fault.advice});
    return descriptions;
  }

  std::unique_ptr<Backend> NewFaultyBackend(std::string_view name,
                                            Precision precision,
                                            int threads) const override {
    const auto found = std::ranges::find(faults_, name, &ModelFault::name);
    const ModelFault fault = found != faults_.end() ? *found : ModelFault();
    std::unique_ptr<Backend> backend = NewReferenceBackend(
        std::make_unique<FaultyOperators>(fault, precision), threads);
    if (fault.edit_block == nullptr) return backend;
    return EditBlocks(std::move(backend), fault.edit_block);
  }

  std::unique_ptr<Backend> NewRecordingBackend(OperatorInputs& inputs,
                                               int threads) const override {
    return NewReferenceBackend(std::make_unique<RecordingOperators>(inputs),
                               threads);
  }

 private:
  std::vector<ModelFault> faults_;
};

}  // namespace
}  // namespace esmark

const esmark::JudgeModule* EsmarkJudgeModule() {
  static const absl::NoDestructor<esmark::AtenJudgeModule> module;
  return module.get();
}
