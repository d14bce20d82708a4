#ifndef ESMARK_ENGINE_SUITE_INSPECTION_H_
#define ESMARK_ENGINE_SUITE_INSPECTION_H_

#include "engine/engine.h"
#include "nlohmann/json_fwd.hpp"

namespace esmark::internal {

// Returns the JSON that `esmark inspect --json` prints. docs/loading.md
// describes the fields.
nlohmann::json Inspect(const Engine& engine);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_SUITE_INSPECTION_H_
