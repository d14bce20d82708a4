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

namespace esmark {

struct AdapterConfig;

// What an adapter does to one tensor, in this order. The pointers are into its
// checkpoint, and are null for what it does not do.
struct TensorChange {
  bool IsUpdate() const { return a != nullptr || bias != nullptr; }

  // Returns `tensor` with the update added in fp32.
  HostTensor Merge(const HostTensor& tensor, TensorReader& reader) const;

  const Checkpoint::Tensor* replacement = nullptr;

  // The update is `scale` times B A, or for a bias `scale` times `bias`.
  double scale = 0;
  const Checkpoint::Tensor* a = nullptr;
  const Checkpoint::Tensor* b = nullptr;
  const Checkpoint::Tensor* bias = nullptr;
  bool transposed = false;  // As for a table of embeddings.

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

  // The folder, or else the name, of the model that it was trained on.
  absl::StatusOr<std::string> BaseModel() const;

  // Returns the base model's config.json, with the class and the labels of any
  // classifier that this adapter is for.
  absl::StatusOr<std::string> Configure(const std::string& base_config) const;

  // Assigns its tensors to those of `plan`. One that is misshapen or left over
  // is InvalidArgument.
  absl::Status Bind(const ModelPlan& plan);

  // These two are known after Bind(). A tensor that it leaves alone gets null.
  const TensorChange* ChangeOf(const std::string& tensor) const;
  bool changes_contact_head() const { return changes_contact_head_; }

  // Of adapter_config.json and the weights together.
  std::string Sha256() const;

 private:
  std::filesystem::path folder_;
  std::string config_text_;
  std::shared_ptr<const AdapterConfig> config_;
  Checkpoint checkpoint_;
  std::map<std::string, TensorChange> changes_;
  bool changes_contact_head_ = false;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_ADAPTER_H_
