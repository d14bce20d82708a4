#ifndef ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_
#define ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/files/mapped_file.h"
#include "engine/checkpoint/shard_index.h"
#include "engine/checkpoint/tensor_view.h"

namespace esmark {

// The named tensors of a model's folder. Opening reads only their list.
//
// If a file is truncated meanwhile, its tensors read as zeros. So whoever uses
// their values must call CheckNotRewritten() afterwards.
class Checkpoint {
 public:
  struct Tensor {
    TensorView view;
    std::shared_ptr<const MappedFile> file;
  };

  // A tensor that the index puts in a shard which lacks it.
  struct Absent {
    std::string name;
    std::string shard;
  };

  // Takes the first of `names` that is in `folder`.
  static absl::StatusOr<Checkpoint> Open(
      const std::filesystem::path& folder,
      absl::Span<const std::string_view> names = kWeightFiles);

  // Takes `prefix` off the names that have it.
  void RemovePrefix(std::string_view prefix);

  // Replaces each tensor by equal shares of its rows, under the names that
  // `translate` returns for it. If there are none, the tensor stays as it is.
  absl::Status Translate(
      absl::FunctionRef<std::vector<std::string>(std::string_view)> translate);

  // As MappedFile's, for all its files.
  absl::Status CheckNotRewritten() const;

  // The one file of weights, or the index of several.
  const std::filesystem::path& path() const { return path_; }

  // In the order of their names.
  const std::vector<std::shared_ptr<const MappedFile>>& files() const {
    return files_;
  }

  const absl::flat_hash_map<std::string, Tensor>& tensors() const {
    return tensors_;
  }

  // Only the model can tell whether these are harmless.
  const std::vector<Absent>& absent() const { return absent_; }

  // Of the one file, or of the hashes of several in a row. With a `cache`, each
  // file is hashed as by HashFileWithCache().
  std::string Sha256(
      const std::optional<std::filesystem::path>& cache = std::nullopt) const;

 private:
  // With `listed`, the file may hold only those tensors.
  absl::Status Add(const std::filesystem::path& path,
                   const std::vector<std::string>* listed);

  std::filesystem::path path_;
  std::vector<std::shared_ptr<const MappedFile>> files_;
  absl::flat_hash_map<std::string, Tensor> tensors_;
  std::vector<Absent> absent_;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_
