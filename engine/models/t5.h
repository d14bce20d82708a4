#ifndef ESMARK_ENGINE_MODELS_T5_H_
#define ESMARK_ENGINE_MODELS_T5_H_

#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark {

// T5, T5 v1.1 and Flan-T5, with their language-model head.
ModelPlan PlanT5(ConfigReader& reader, Head head);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_T5_H_
