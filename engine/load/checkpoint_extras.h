// Handles what a model's folder may hold besides the tensors that its plan asks
// for. Anything that would change the output is applied, rejected or warned
// about, and never silently ignored.

#ifndef ESMARK_ENGINE_LOAD_CHECKPOINT_EXTRAS_H_
#define ESMARK_ENGINE_LOAD_CHECKPOINT_EXTRAS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/load/load_report.h"
#include "engine/models/plan.h"

namespace esmark::internal {

// Returns InvalidArgument if the model's own weights include LoRA tensors.
absl::Status CheckHasNoUnmergedLora(const Checkpoint& checkpoint);

// Removes the prefix that a wrapper such as Lightning or torch.compile adds to
// every tensor name. Returns InvalidArgument if the checkpoint holds several
// models under different prefixes.
absl::Status RemoveWrapperPrefix(const ModelPlan& plan, Checkpoint& checkpoint);

// Returns InvalidArgument if a tensor in `report.unused` belongs to a module
// that runs, and is not excused by ModelPlan::harmless_suffixes.
absl::Status CheckUnusedAreHarmless(const ModelPlan& plan,
                                    const LoadReport& report);

// Checks modules.json and vocab.txt in `folder`, and returns warnings. If the
// vocabulary is not ESM's, sets the tokenizer of `model` to kNone. Returns
// InvalidArgument if modules.json adds a Dense layer.
absl::StatusOr<std::vector<std::string>> CheckCompanionFiles(
    const std::filesystem::path& folder, ModelDescription& model);

// Writes vocab.txt into `folder` if `model` uses ESM's tokenizer.
absl::Status WriteVocabulary(const ModelDescription& model,
                             const std::filesystem::path& folder);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_CHECKPOINT_EXTRAS_H_
