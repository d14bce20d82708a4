#ifndef ESMARK_ENGINE_MODELS_ESM_H_
#define ESMARK_ENGINE_MODELS_ESM_H_

#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark {

// ESM-2, ESM-1b and ESM-1v.
ModelPlan PlanEsm(ConfigReader& reader, Head head);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_ESM_H_
