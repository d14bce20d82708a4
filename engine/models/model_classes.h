// The classes of transformers that esmark runs, and what each can do.

#ifndef ESMARK_ENGINE_MODELS_MODEL_CLASSES_H_
#define ESMARK_ENGINE_MODELS_MODEL_CLASSES_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark::internal {

struct ModelClass {
  std::string_view name;
  std::string_view family;
  ModelPlan (*plan)(ConfigReader&, Head);
  Head::Kind head = Head::Kind::kLanguageModel;

  // Whether the model may be split over devices. Set this only once tests show
  // that splitting works for the class.
  bool parallelizable = false;
};

// Returns all supported classes. The first of each family is its default.
absl::Span<const ModelClass> ModelClasses();

// Returns the plan of the model that `config`, the text of a config.json,
// describes. `architecture` and `labels` override the config unless they are
// empty or zero. Returns InvalidArgument if the config is invalid or
// unsupported.
absl::StatusOr<ModelPlan> PlanModel(std::string_view config,
                                    std::string_view architecture = "",
                                    int labels = 0);

// Returns InvalidArgument unless `model` may be split over devices.
absl::Status CheckParallelizable(const ModelDescription& model);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_MODEL_CLASSES_H_
