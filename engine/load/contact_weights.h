#ifndef ESMARK_ENGINE_LOAD_CONTACT_WEIGHTS_H_
#define ESMARK_ENGINE_LOAD_CONTACT_WEIGHTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/models/plan.h"

namespace esmark::internal {

// ESM's contact prediction: a logistic regression on every attention map.
struct ContactHead {
  std::vector<float> weights;  // [layer][head]
  float bias = 0;
};

// Reads the contact head from `checkpoint`. Returns InvalidArgument if it is
// missing or has the wrong shape; it is never initialised from a seed. The
// contact head is optional, so a model still loads if this fails.
absl::StatusOr<ContactHead> ReadContactHead(const ModelPlan& plan,
                                            const Checkpoint& checkpoint);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_CONTACT_WEIGHTS_H_
