// Turns a model's opened files into blocks that are ready to run.

#ifndef ESMARK_ENGINE_LOAD_LOAD_H_
#define ESMARK_ENGINE_LOAD_LOAD_H_

#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"
#include "engine/load/contact_weights.h"
#include "engine/load/load_report.h"
#include "engine/load/model_files.h"
#include "engine/load/placement.h"
#include "engine/options.h"

namespace esmark::internal {

struct LoadedBlock {
  enum class Kind { kAttention, kFeedForward, kOther };

  Block run;
  int backend = 0;  // An index into LoadedModel::backends.
  Kind kind = Kind::kOther;
  bool ends_layer = false;
  BlockPlan::Stage stage = BlockPlan::Stage::kEncoder;
};

using Backends = std::vector<std::unique_ptr<Backend>>;

// One request's workspace for each backend of a model.
using Workspaces = std::vector<std::unique_ptr<Workspace>>;

// A model that is ready to run. It does not change after loading, so all
// requests share it.
struct LoadedModel {
  ModelDescription description;
  LoadReport report;
  Backends backends;  // One for each of `report.devices`.
  std::vector<LoadedBlock> blocks;
  absl::Status head;  // OK, or the reason why the model gives no logits.
  absl::StatusOr<ContactHead> contact_head;
  // Set only if the weights are streamed, and so are read by every request.
  std::shared_ptr<const ModelFiles> streamed_files;
};

// Checks every tensor's name and shape, then reads and prepares one block at a
// time, so that memory holds the prepared model and little more. `model` must
// already have a backend for each of `placement.devices`; this fills the rest.
absl::Status LoadModel(ModelFiles files, const Placement& placement,
                       const EngineOptions& options,
                       const Workspaces& workspaces, LoadedModel& model);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_LOAD_H_
