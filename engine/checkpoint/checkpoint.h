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

namespace esmark::internal {

// The named tensors in a model's folder. Open() maps the weight files into
// memory and reads only the list of tensors, not their values.
//
// If a file is truncated while it is open, its tensors read as zeros. A caller
// that uses their values must therefore call CheckNotRewritten() afterwards.
class Checkpoint {
 public:
  struct Tensor {
    TensorView view;
    std::shared_ptr<const MappedFile> file;
  };

  // A tensor that the shard index lists, but that is missing from its shard.
  struct Absent {
    std::string name;
    std::string shard;
  };

  // Opens the first of `names` that exists in `folder`. If that is a shard
  // index, opens every shard that it lists. Returns InvalidArgument if none
  // exists, or if a file is malformed.
  static absl::StatusOr<Checkpoint> Open(
      const std::filesystem::path& folder,
      absl::Span<const std::string_view> names = kWeightFiles);

  // Removes `prefix` from the tensor names that start with it.
  void RemovePrefix(std::string_view prefix);

  // Renames each tensor to the names that `translate` returns for it. Several
  // names split its rows into equal parts, and no names leave it unchanged.
  // Returns InvalidArgument if the rows do not divide evenly, or if two tensors
  // get the same name.
  absl::Status Translate(
      absl::FunctionRef<std::vector<std::string>(std::string_view)> translate);

  // Returns InvalidArgument if any file may have been modified in place since
  // it was opened.
  absl::Status CheckNotRewritten() const;

  // Returns the path of the weight file, or of the index if there are shards.
  const std::filesystem::path& path() const { return path_; }

  // Returns the weight files, sorted by name.
  const std::vector<std::shared_ptr<const MappedFile>>& files() const {
    return files_;
  }

  const absl::flat_hash_map<std::string, Tensor>& tensors() const {
    return tensors_;
  }

  // Returns the tensors that are missing from their shards. They are not an
  // error here, because only the model can tell whether they are needed.
  const std::vector<Absent>& absent() const { return absent_; }

  // Returns the SHA-256 of the weight file or, with several shards, of their
  // concatenated hashes. With a `cache`, each file is hashed by
  // HashFileWithCache().
  std::string Sha256(
      const std::optional<std::filesystem::path>& cache = std::nullopt) const;

 private:
  // Maps the file at `path` and adds its tensors. Unless `listed` is null, the
  // file may hold only the tensors named there.
  absl::Status Add(const std::filesystem::path& path,
                   const std::vector<std::string>* listed);

  std::filesystem::path path_;
  std::vector<std::shared_ptr<const MappedFile>> files_;
  absl::flat_hash_map<std::string, Tensor> tensors_;
  std::vector<Absent> absent_;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_CHECKPOINT_H_
