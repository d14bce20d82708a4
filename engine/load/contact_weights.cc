#include "engine/load/contact_weights.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/array.h"
#include "engine/checkpoint/tensor_reader.h"

namespace esmark::internal {
namespace {

absl::StatusOr<std::vector<float>> ReadContactTensor(
    const ModelPlan& plan, const Checkpoint& checkpoint,
    const std::string& name, const std::vector<int64_t>& shape) {
  for (const std::string& spelling : {plan.base_prefix + name, name}) {
    const auto found = checkpoint.tensors().find(spelling);
    if (found != checkpoint.tensors().end() &&
        found->second.view.shape == shape &&
        IsFloatingPoint(found->second.view))
      return TensorReader(1).Read(found->second).ToArray().values;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      checkpoint.path().string(), " has no contact head: it lacks ", name,
      " of shape ", FormatShape(shape)));
}

}  // namespace

absl::StatusOr<ContactHead> ReadContactHead(const ModelPlan& plan,
                                            const Checkpoint& checkpoint) {
  const ModelDescription& model = plan.description;
  if (!plan.contact_head)
    return absl::InvalidArgumentError(model.architecture +
                                      " has no contact head");
  const std::string& module = *plan.contact_head;
  ContactHead head;
  ABSL_ASSIGN_OR_RETURN(
      head.weights,
      ReadContactTensor(plan, checkpoint, module + ".weight",
                        {1, int64_t{model.shape.layers} * model.heads}));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<float> bias,
      ReadContactTensor(plan, checkpoint, module + ".bias", {1}));
  head.bias = bias.front();
  return head;
}

}  // namespace esmark::internal
