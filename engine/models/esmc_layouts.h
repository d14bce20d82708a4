// ESM C's checkpoints name their tensors in three ways: as transformers does,
// as the release of 2024 and ESM++ do, and as version 3.4 of the esm package
// does. The last two stack several projections in one matrix.

#ifndef ESMARK_ENGINE_MODELS_ESMC_LAYOUTS_H_
#define ESMARK_ENGINE_MODELS_ESMC_LAYOUTS_H_

#include <string>
#include <string_view>
#include <vector>

namespace esmark::internal {

// Implements ModelPlan::translate_name for ESM C. Any prefix that a wrapper
// added to the name is kept.
std::vector<std::string> TranslateEsmCName(std::string_view name);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_ESMC_LAYOUTS_H_
