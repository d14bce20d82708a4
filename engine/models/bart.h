// Plans BART, mBART and Marian, which differ only in their LayerNorms and
// position embeddings.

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
