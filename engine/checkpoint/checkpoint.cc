#include "engine/checkpoint/checkpoint.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "base/sha256.h"
#include "base/status.h"
#include "engine/checkpoint/file_hash.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/checkpoint/shard_index.h"
#include "engine/checkpoint/torch_file.h"

namespace esmark::internal {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<TensorViews> ParseWeights(std::string_view file,
                                         const fs::path& path) {
  if (file.starts_with("version https://git-lfs")) {
    return absl::InvalidArgumentError(
        "this is a Git LFS pointer, not the weights; run `git lfs pull`");
  }
  const std::string_view text = absl::StripLeadingAsciiWhitespace(
      absl::StripPrefix(file.substr(0, 1024), "\xef\xbb\xbf"));
  if (absl::StartsWithIgnoreCase(text, "<!doctype") ||
      absl::StartsWithIgnoreCase(text, "<html")) {
    return absl::InvalidArgumentError(
        "this is an HTML page, not the weights; download them again");
  }
  return path.extension() == ".bin" ? ParseTorchFile(file)
                                    : ParseSafetensors(file);
}

absl::Status CheckAgainstIndex(const TensorViews& views,
                               const std::vector<std::string>& listed) {
  for (const auto& [name, view] : views) {
    if (!std::ranges::binary_search(listed, name))
      return absl::InvalidArgumentError(absl::StrCat(
          "it has tensor ", name, ", which the index does not put there"));
  }
  return absl::OkStatus();
}

// Splits the rows of `view` into `count` equal parts, and returns part `index`.
// `count` must divide the number of rows.
TensorView ShareOfRows(TensorView view, int64_t index, int64_t count) {
  if (count == 1) return view;
  view.shape.front() /= count;
  if (view.strides.empty()) {
    const size_t bytes = view.bytes.size() / count;
    view.bytes = view.bytes.substr(index * bytes, bytes);
  } else if (!view.bytes.empty()) {
    view.bytes.remove_prefix(index * view.shape.front() * view.strides.front() *
                             BytesPerElement(view.dtype));
  }
  return view;
}

}  // namespace

absl::StatusOr<Checkpoint> Checkpoint::Open(
    const fs::path& folder, absl::Span<const std::string_view> names) {
  const auto* name = std::ranges::find_if(names, [&](std::string_view each) {
    std::error_code error;
    return fs::exists(fs::symlink_status(folder / each, error));
  });
  if (name == names.end()) {
    return absl::InvalidArgumentError(absl::StrCat(folder.string(),
                                                   " has no weights: none of ",
                                                   absl::StrJoin(names, ", ")));
  }
  Checkpoint checkpoint;
  checkpoint.path_ = folder / *name;
  if (!IsShardIndex(*name)) {
    ABSL_RETURN_IF_ERROR(checkpoint.Add(checkpoint.path_, nullptr));
    return checkpoint;
  }
  ABSL_ASSIGN_OR_RETURN(const ShardIndex index,
                        ReadShardIndex(checkpoint.path_));
  for (const auto& [shard, listed] : index) {
    ABSL_RETURN_IF_ERROR(checkpoint.Add(folder / shard, &listed));
  }
  return checkpoint;
}

absl::Status Checkpoint::Add(const fs::path& path,
                             const std::vector<std::string>* listed) {
  ABSL_ASSIGN_OR_RETURN(
      const auto file,
      MappedFile::Open(path, MappedFile::IfTruncated::kReadZeros));
  ABSL_ASSIGN_OR_RETURN(
      TensorViews views,
      WithContext(path.string(), ParseWeights(file->bytes(), path)));
  if (listed != nullptr) {
    ABSL_RETURN_IF_ERROR(
        WithContext(path.string(), CheckAgainstIndex(views, *listed)));
    for (const std::string& name : *listed) {
      if (!views.contains(name)) absent_.push_back({name, path.filename()});
    }
  }
  files_.push_back(file);
  for (auto& [name, view] : views) tensors_[name] = {std::move(view), file};
  return absl::OkStatus();
}

void Checkpoint::RemovePrefix(std::string_view prefix) {
  for (auto& [name, tensor] : std::exchange(tensors_, {})) {
    // If two tensors end up with the same name, the one that had the prefix is
    // kept.
    if (name.starts_with(prefix) || !tensors_.contains(name))
      tensors_[absl::StripPrefix(name, prefix)] = std::move(tensor);
  }
  for (Absent& absent : absent_)
    absent.name = std::string(absl::StripPrefix(absent.name, prefix));
}

absl::Status Checkpoint::Translate(
    absl::FunctionRef<std::vector<std::string>(std::string_view)> translate) {
  for (const auto& [stored_name, tensor] : std::exchange(tensors_, {})) {
    std::vector<std::string> names = translate(stored_name);
    if (names.empty()) names = {stored_name};
    const int64_t count = std::ssize(names);
    const std::vector<int64_t>& shape = tensor.view.shape;
    if (count > 1 && (shape.empty() || shape.front() % count != 0)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "tensor ", stored_name, ": its rows must be a multiple of ", count));
    }
    for (int64_t i = 0; i < count; ++i) {
      const Tensor share = {ShareOfRows(tensor.view, i, count), tensor.file};
      if (!tensors_.emplace(names[i], share).second) {
        return absl::InvalidArgumentError(
            absl::StrCat("it has tensor ", names[i], " in two layouts"));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Checkpoint::CheckNotRewritten() const {
  for (const auto& file : files_) {
    ABSL_RETURN_IF_ERROR(file->CheckNotRewritten());
  }
  return absl::OkStatus();
}

std::string Checkpoint::Sha256(const std::optional<fs::path>& cache) const {
  std::string hashes;
  for (const auto& file : files_)
    hashes += cache ? HashFileWithCache(*file, *cache) : HashFile(*file);
  return files_.size() == 1 ? hashes : esmark::internal::Sha256(hashes);
}

}  // namespace esmark::internal
