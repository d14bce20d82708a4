#ifndef ESMARK_ENGINE_MODELS_ESM_H_
#define ESMARK_ENGINE_MODELS_ESM_H_

#include "engine/models/esm_config.h"
#include "engine/models/plan.h"

namespace esmark {

// ESM-2 with its masked-language head.
ModelPlan PlanEsm(const EsmConfig& config);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_ESM_H_
