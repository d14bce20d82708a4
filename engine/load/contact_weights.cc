#include "engine/load/contact_weights.h"

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/array.h"
#include "engine/checkpoint/tensor_reader.h"

namespace esmark {
namespace {

const Checkpoint::Tensor* Find(const Checkpoint& checkpoint,
                               std::string_view part) {
  for (const std::string_view prefix : {"esm.", ""}) {
    const auto found = checkpoint.tensors().find(
        absl::StrCat(prefix, "contact_head.regression.", part));
    if (found != checkpoint.tensors().end()) return &found->second;
  }
  return nullptr;
}

absl::StatusOr<at::Tensor> Read(const Checkpoint& checkpoint,
                                std::string_view part,
                                const std::vector<int64_t>& shape) {
  const Checkpoint::Tensor* tensor = Find(checkpoint, part);
  if (tensor != nullptr && tensor->view.shape == shape &&
      IsFloatingPoint(tensor->view))
    return TensorReader(1).Read(*tensor).clone();
  return absl::InvalidArgumentError(
      absl::StrCat(checkpoint.path().string(),
                   " has no contact head: it lacks contact_head.regression.",
                   part, " of shape ", FormatShape(shape)));
}

}  // namespace

bool HasContactWeights(const Checkpoint& checkpoint) {
  return Find(checkpoint, "weight") != nullptr &&
         Find(checkpoint, "bias") != nullptr;
}

absl::StatusOr<LinearSpec> ReadContactWeights(
    const std::filesystem::path& folder, int64_t maps) {
  ABSL_ASSIGN_OR_RETURN(const Checkpoint checkpoint, Checkpoint::Open(folder));
  LinearSpec regression;
  ABSL_ASSIGN_OR_RETURN(regression.weight,
                        Read(checkpoint, "weight", {1, maps}));
  ABSL_ASSIGN_OR_RETURN(regression.bias, Read(checkpoint, "bias", {1}));
  return regression;
}

}  // namespace esmark
