#ifndef ESMARK_ENGINE_MODELS_T5_H_
#define ESMARK_ENGINE_MODELS_T5_H_

#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark {

// Returns the plan of a T5, T5 v1.1 or Flan-T5 model with its language-model
// head.
ModelPlan PlanT5(ConfigReader& reader, Head head);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_T5_H_
