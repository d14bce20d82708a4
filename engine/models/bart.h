// BART, and the two families that differ from it only in their norms and
// positions.

#ifndef ESMARK_ENGINE_MODELS_BART_H_
#define ESMARK_ENGINE_MODELS_BART_H_

#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark {

ModelPlan PlanBart(ConfigReader& reader, Head head);
ModelPlan PlanMBart(ConfigReader& reader, Head head);
ModelPlan PlanMarian(ConfigReader& reader, Head head);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_BART_H_
