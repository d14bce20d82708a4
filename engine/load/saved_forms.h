// What a model's folder may hold besides the tensors that its plan asks for.
// Whatever would change the output is applied or refused, and never ignored.

#ifndef ESMARK_ENGINE_LOAD_SAVED_FORMS_H_
#define ESMARK_ENGINE_LOAD_SAVED_FORMS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/load/load_report.h"
#include "engine/models/plan.h"

namespace esmark {

absl::Status CheckHasNoUnmergedLora(const Checkpoint& checkpoint);

// A wrapper such as Lightning or torch.compile puts its own name before every
// key. This removes that. If several models are within, it is InvalidArgument.
absl::Status RemoveWrapperPrefix(const ModelPlan& plan, Checkpoint& checkpoint);

// InvalidArgument if one of `report.unused` belongs to a part of the model that
// runs.
absl::Status CheckUnusedAreHarmless(const ModelPlan& plan,
                                    const LoadReport& report);

// Looks at the other files of `folder`, and returns warnings. With a vocabulary
// that is not ESM's, `model` loses its tokenizer.
absl::StatusOr<std::vector<std::string>> CheckCompanionFiles(
    const std::filesystem::path& folder, ModelDescription& model);

// Such as "a, b, c and 9 more".
std::string SomeOf(absl::Span<const std::string> names);

// Writes vocab.txt, if `model` has the tokenizer that it stands for.
absl::Status WriteVocabulary(const ModelDescription& model,
                             const std::filesystem::path& folder);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_SAVED_FORMS_H_
