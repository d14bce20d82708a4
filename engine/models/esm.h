#ifndef ESMARK_ENGINE_MODELS_ESM_H_
#define ESMARK_ENGINE_MODELS_ESM_H_

#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark {

// Returns the plan of an ESM-2, ESM-1b or ESM-1v model. Errors in the config
// are recorded in `reader`.
ModelPlan PlanEsm(ConfigReader& reader, Head head);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_ESM_H_
