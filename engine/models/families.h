// Plans a model of each family from its config.json. Errors in the config are
// recorded in `reader`. Each family has a source file, such as esm.cc.

#ifndef ESMARK_ENGINE_MODELS_FAMILIES_H_
#define ESMARK_ENGINE_MODELS_FAMILIES_H_

#include "engine/models/config_reader.h"
#include "engine/models/plan.h"

namespace esmark::internal {

// Plans ESM-2, ESM-1b or ESM-1v.
ModelPlan PlanEsm(ConfigReader& reader, Head head);

// Plans ESM C. Unlike its predecessor ESM-2, it has QK-norm, SwiGLU, scaled
// residual branches, an untied head, few biases and no token dropout.
ModelPlan PlanEsmC(ConfigReader& reader, Head head);

// Plans T5, T5 v1.1 or Flan-T5, with its language-model head.
ModelPlan PlanT5(ConfigReader& reader, Head head);

// These three differ only in their LayerNorms and position embeddings, and are
// all defined in bart.cc.
ModelPlan PlanBart(ConfigReader& reader, Head head);
ModelPlan PlanMBart(ConfigReader& reader, Head head);
ModelPlan PlanMarian(ConfigReader& reader, Head head);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_FAMILIES_H_
