#include "engine/models/cost.h"

#include <string>
#include <variant>

#include "absl/container/flat_hash_set.h"

namespace esmark::internal {
namespace {

// Each weight is multiplied once and added once.
double FlopsPerToken(const LinearSpec& linear) {
  return 2 * static_cast<double>(CountElements(linear.weight.shape()));
}

void AddFlops(const BlockSpec& block, ModelCost& cost) {
  if (const auto* attention = std::get_if<AttentionSpec>(&block)) {
    for (const LinearSpec* linear : {&attention->query, &attention->key,
                                     &attention->value, &attention->output})
      cost.flops_per_token += FlopsPerToken(*linear);
    // Each pair of tokens costs one query-key dot product, and one weighted sum
    // of a value.
    cost.flops_per_pair_of_tokens += 2.0 * attention->key.weight.size(0) +
                                     2.0 * attention->value.weight.size(0);
  }
  if (const auto* feed_forward = std::get_if<FeedForwardSpec>(&block)) {
    cost.flops_per_token +=
        FlopsPerToken(feed_forward->up) + FlopsPerToken(feed_forward->down);
    if (feed_forward->gate)
      cost.flops_per_token += FlopsPerToken(*feed_forward->gate);
  }
}

}  // namespace

ModelCost CostOf(const ModelPlan& plan) {
  ModelCost cost;
  absl::flat_hash_set<std::string> counted;
  const auto count = [&](const TensorSpec& tensor) {
    // A tensor that is computed from a formula is not a learned parameter.
    if (!tensor.compute && counted.insert(tensor.TieKey()).second)
      cost.parameters += CountElements(tensor.shape);
    return HostTensor(tensor.shape, nullptr);
  };
  for (const BlockPlan& block : plan.blocks)
    AddFlops(block.assemble(count), cost);
  return cost;
}

}  // namespace esmark::internal
