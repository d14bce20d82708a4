#ifndef ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_
#define ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/mapped_file.h"
#include "engine/checkpoint/tensor_view.h"

namespace esmark {

// The named tensors of a model's folder, in any of kWeightFiles. Opening reads
// only their list.
class Checkpoint {
 public:
  struct Tensor {
    TensorView view;
    std::shared_ptr<const MappedFile> file;
  };

  static absl::StatusOr<Checkpoint> Open(const std::filesystem::path& folder);

  // The one file of weights, or the index of several.
  const std::filesystem::path& path() const { return path_; }

  // In the order of their names.
  const std::vector<std::shared_ptr<const MappedFile>>& files() const {
    return files_;
  }

  const absl::flat_hash_map<std::string, Tensor>& tensors() const {
    return tensors_;
  }

  // Of the one file, or of the hashes of several in a row.
  std::string Sha256() const;

 private:
  // With `listed`, the file must hold exactly those tensors.
  absl::Status Add(const std::filesystem::path& path,
                   const std::vector<std::string>* listed);

  std::filesystem::path path_;
  std::vector<std::shared_ptr<const MappedFile>> files_;
  absl::flat_hash_map<std::string, Tensor> tensors_;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_
