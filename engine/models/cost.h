#ifndef ESMARK_ENGINE_MODELS_COST_H_
#define ESMARK_ENGINE_MODELS_COST_H_

#include "engine/models/description.h"
#include "engine/models/plan.h"

namespace esmark::internal {

// Counts parameters and FLOPs from the shapes of the tensors in `plan`.
ModelCost CostOf(const ModelPlan& plan);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_COST_H_
