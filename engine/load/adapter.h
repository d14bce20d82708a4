// A LoRA adapter as PEFT saves it, and how it changes a model's tensors.

#ifndef ESMARK_ENGINE_LOAD_ADAPTER_H_
#define ESMARK_ENGINE_LOAD_ADAPTER_H_

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/tensor_reader.h"
#include "engine/models/plan.h"

namespace esmark::internal {

struct AdapterConfig;

// What an adapter does to one tensor. The steps apply in the order of the
// fields. The pointers point into the adapter's checkpoint, and are null for
// steps that do not apply.
struct TensorChange {
  bool IsUpdate() const { return a != nullptr || bias != nullptr; }

  // Returns `tensor` with the update added in fp32.
  HostTensor Merge(const HostTensor& tensor, TensorReader& reader) const;

  const Checkpoint::Tensor* replacement = nullptr;

  // The update is `scale` times the matmul of B and A. For a bias, it is
  // `scale` times `bias`.
  double scale = 0;
  const Checkpoint::Tensor* a = nullptr;
  const Checkpoint::Tensor* b = nullptr;
  const Checkpoint::Tensor* bias = nullptr;
  bool transposed = false;  // True for an embedding table.

  // DoRA: the L2 norm to which each row is then scaled.
  const Checkpoint::Tensor* magnitude = nullptr;
};

class Adapter {
 public:
  static bool IsIn(const std::filesystem::path& folder);
  static absl::StatusOr<std::unique_ptr<Adapter>> Open(
      const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  const Checkpoint& checkpoint() const { return checkpoint_; }

  // Returns the folder, or else the name, of the model that the adapter was
  // trained on. Returns InvalidArgument if the adapter names no model, or asks
  // for a hub revision other than main.
  absl::StatusOr<std::string> BaseModel() const;

  // Returns the base model's config.json, with the class and the labels of any
  // classifier that this adapter is for.
  absl::StatusOr<std::string> Configure(const std::string& base_config) const;

  // Matches the adapter's tensors to those of `plan`. Returns InvalidArgument
  // if one has the wrong shape or matches nothing.
  absl::Status Bind(const ModelPlan& plan);

  // Call these two only after Bind(). ChangeOf() returns null for a tensor that
  // the adapter does not change.
  const TensorChange* ChangeOf(const std::string& tensor) const;
  bool changes_contact_head() const { return changes_contact_head_; }

  // Returns one hash that covers both adapter_config.json and the weights.
  std::string Sha256() const;

 private:
  std::filesystem::path folder_;
  std::string config_text_;
  std::shared_ptr<const AdapterConfig> config_;
  Checkpoint checkpoint_;
  std::map<std::string, TensorChange> changes_;
  bool changes_contact_head_ = false;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_ADAPTER_H_
