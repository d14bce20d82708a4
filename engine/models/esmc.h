#ifndef ESMARK_ENGINE_MODELS_ESMC_H_
#define ESMARK_ENGINE_MODELS_ESMC_H_

#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark {

// Returns the plan of an ESM C model. Unlike its predecessor ESM-2, it has
// QK-norm, SwiGLU, scaled residual branches, an untied head, few biases and no
// token dropout.
ModelPlan PlanEsmC(ConfigReader& reader, Head head);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_ESMC_H_
