#include "engine/checkpoint/checkpoint.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "ATen/ops/empty.h"
#include "ATen/ops/from_blob.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace esmark {
namespace {

absl::StatusOr<at::ScalarType> FloatType(const std::string& dtype) {
  if (dtype == "F32") return at::kFloat;
  if (dtype == "F16") return at::kHalf;
  if (dtype == "BF16") return at::kBFloat16;
  if (dtype == "F64") return at::kDouble;
  return absl::InvalidArgumentError(
      absl::StrCat("weights must be floating point, not ", dtype));
}

}  // namespace

absl::StatusOr<Checkpoint> Checkpoint::Open(
    const std::filesystem::path& folder) {
  Checkpoint checkpoint;
  checkpoint.path_ = folder / "model.safetensors";
  ABSL_ASSIGN_OR_RETURN(checkpoint.file_, MappedFile::Open(checkpoint.path_));
  ABSL_ASSIGN_OR_RETURN(
      checkpoint.views_,
      WithContext(checkpoint.path_.string(),
                  ParseSafetensors(checkpoint.file_->bytes())));
  return checkpoint;
}

const TensorView* Checkpoint::Find(const std::string& name) const {
  const auto found = views_.find(name);
  return found == views_.end() ? nullptr : &found->second;
}

absl::StatusOr<at::Tensor> Checkpoint::Read(const TensorView& view) const {
  ABSL_ASSIGN_OR_RETURN(const at::ScalarType type, FloatType(view.dtype));
  const std::string_view bytes = view.bytes;
  const auto evict = [file = file_, bytes](void*) { file->Evict(bytes); };
  if (reinterpret_cast<uintptr_t>(bytes.data()) % at::elementSize(type) == 0) {
    return at::from_blob(const_cast<char*>(bytes.data()), view.shape, evict,
                         type)
        .to(at::kFloat);
  }
  // In the published 35M and 150M files, no float is aligned.
  const at::Tensor copy = at::empty(view.shape, type);
  std::ranges::copy(bytes, static_cast<char*>(copy.data_ptr()));
  file_->Evict(bytes);
  return copy.to(at::kFloat);
}

}  // namespace esmark
