#include "conformance/cases/activations.h"

#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/half.h"
#include "conformance/faults/backend_editor.h"
#include "conformance/faults/planting.h"
#include "engine/engine.h"
#include "engine/kernels/named_operators.h"
#include "engine/module/loader.h"
#include "hw/topology.h"

namespace esmark::internal::conformance {
namespace {

absl::StatusOr<Array> RunOperatorInFp64(const std::string& name,
                                        const Arrays& inputs) {
  ABSL_ASSIGN_OR_RETURN(const LibTorchModule* libtorch, LoadLibTorch());
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Backend> backend,
                        libtorch->NewBackend({.dtype = Dtype::kFp64,
                                              .threads = UsableThreads()}));
  absl::StatusOr<Array> output;
  ABSL_RETURN_IF_ERROR(backend->Guard([&] {
    output = RunNamedOperator(*backend->NewWorkspace(), name, inputs);
    return absl::OkStatus();
  }));
  return output;
}

}  // namespace

absl::StatusOr<OperatorSample> SampleOperator(
    const Model& model, const TokenIds& ids, const std::string& name,
    Precision precision, absl::FunctionRef<void(Arrays&)> edit) {
  ABSL_ASSIGN_OR_RETURN(const JudgeModule* judge, LoadJudgeModule());
  OperatorInputs calls;
  // Keep only the first three blocks: the embedding, attention and
  // feed-forward.
  const auto first_layer = [kept = 0](BlockSpec& spec) mutable {
    // A model with another activation still has GELU in its head.
    if (auto* feed_forward = std::get_if<FeedForwardSpec>(&spec))
      feed_forward->activation = Activation::kGelu;
    return ++kept <= 3;
  };
  ABSL_ASSIGN_OR_RETURN(
      Engine engine,
      Engine::LoadOnto(
          EditBlocks(judge->NewRecordingBackend(calls, UsableThreads()),
                     first_layer),
          model.folder, {.init_missing = model.init_missing}));
  ABSL_RETURN_IF_ERROR(engine.Run({ids}, {}).status());

  OperatorSample sample = {.inputs = std::move(calls.at(name))};
  edit(sample.inputs);
  // TF32 can represent every fp16 value exactly.
  const auto round =
      precision == Precision::kFp16 || precision == Precision::kTf32
          ? RoundToFp16
          : RoundToBf16;
  for (auto& [input, array] : sample.inputs) {
    if (IsBelowFp32(precision) && input != "inv_freq" && input != "epsilon") {
      for (float& value : array.values) value = round(value);
    }
  }
  ABSL_ASSIGN_OR_RETURN(sample.output, RunOperatorInFp64(name, sample.inputs));
  return sample;
}

}  // namespace esmark::internal::conformance
