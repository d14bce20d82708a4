#ifndef ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_
#define ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_

#include <filesystem>
#include <memory>
#include <string>

#include "ATen/core/Tensor.h"
#include "absl/status/statusor.h"
#include "base/mapped_file.h"
#include "engine/checkpoint/safetensors.h"

namespace esmark {

// The named tensors of a model's folder. Opening reads only their list.
class Checkpoint {
 public:
  static absl::StatusOr<Checkpoint> Open(const std::filesystem::path& folder);

  const std::filesystem::path& path() const { return path_; }

  // Returns null if there is no such tensor.
  const TensorView* Find(const std::string& name) const;

  // Returns a read-only fp32 tensor. Where possible it is the mapped file
  // itself, and its pages are given back when the tensor is released, so that
  // loading never holds a second copy of the model.
  absl::StatusOr<at::Tensor> Read(const TensorView& view) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<const MappedFile> file_;
  TensorViews views_;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_
