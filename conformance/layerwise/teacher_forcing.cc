#include "conformance/layerwise/teacher_forcing.h"

#include <memory>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/process/interrupt.h"
#include "conformance/faults/backend_editor.h"
#include "conformance/faults/planting.h"
#include "conformance/golden/sketch.h"
#include "conformance/oracle.h"
#include "engine/kernels/host_stream.h"
#include "hw/topology.h"

namespace esmark::internal::conformance {

absl::StatusOr<TeacherForcing> TeacherForcing::Load(const Model& model,
                                                    std::string_view fault) {
  ABSL_ASSIGN_OR_RETURN(const JudgeModule* judge, LoadJudgeModule());
  auto request = std::make_unique<Request>();
  std::unique_ptr<Backend> backend = WrapBlocks(
      fault.empty()
          ? judge->NewRewiredBackend(request->wiring, UsableThreads())
          : judge->NewFaultyBackend(fault, Precision::kFp32, UsableThreads()),
      [&request = *request](Backend& inner, const BlockSpec& spec,
                            Workspace& workspace) -> absl::StatusOr<Block> {
        ABSL_ASSIGN_OR_RETURN(Block block, inner.Prepare(spec, workspace));
        return Forced(spec, std::move(block), request);
      });
  ABSL_ASSIGN_OR_RETURN(
      Engine engine, Engine::LoadOnto(std::move(backend), model.folder,
                                      JudgeOptions(model, Precision::kFp32)));
  return TeacherForcing(std::move(request), std::move(engine));
}

Block TeacherForcing::Forced(const BlockSpec& spec, Block block,
                             Request& request) {
  const bool starts_layer = std::holds_alternative<AttentionSpec>(spec);
  const bool is_head = std::holds_alternative<HeadSpec>(spec) ||
                       std::holds_alternative<ProjectionSpec>(spec);
  return [=, &request, block = std::move(block)](Workspace& workspace) {
    if (request.hidden != nullptr) {
      if (!is_head) return;
      workspace.ImportStream(HostStream(*request.hidden));
    } else if (starts_layer) {
      workspace.ImportStream(
          HostStream(LayerOf(*request.layers, request.next_layer++)));
    }
    block(workspace);
  };
}

absl::StatusOr<Array> TeacherForcing::Layers(const TokenIds& ids,
                                             const Array& layers,
                                             HeadWiring wiring) {
  *request_ = {.layers = &layers, .wiring = std::move(wiring)};
  return Run(ids, Output::kLayers);
}

absl::StatusOr<Array> TeacherForcing::Logits(const TokenIds& ids,
                                             const Array& hidden) {
  *request_ = {.hidden = &hidden};
  return Run(ids, Output::kLogits);
}

absl::StatusOr<Array> TeacherForcing::Run(const TokenIds& ids, Output output) {
  ABSL_RETURN_IF_ERROR(CheckInterrupt());
  ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                        engine_.Run({ids}, {output}));
  return std::move(outputs.front().at(output));
}

}  // namespace esmark::internal::conformance
