#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/files/mapped_file.h"
#include "base/status.h"
#include "base/text/json.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/jobs/formats/file_formats.h"

namespace esmark::internal::jobs {
namespace {

// Passes the JSON header to `take` piece by piece, so that the whole header is
// never held in memory.
absl::Status ForEachPieceOfHeader(
    const TensorSet& set, const Metadata& metadata,
    absl::FunctionRef<absl::Status(std::string_view)> take) {
  ABSL_RETURN_IF_ERROR(take("{\"__metadata__\":" + DumpJson(metadata)));
  int64_t end = 0;
  for (size_t i = 0; i < set.size; ++i) {
    const std::vector<int64_t> shape = set.shape(i);
    const int64_t begin = std::exchange(end, end + BytesOfShape(shape));
    ABSL_RETURN_IF_ERROR(take(
        absl::StrCat(",", DumpJson(NameInSafetensors(set.id(i))),
                     R"(:{"dtype":"F32","shape":[)", absl::StrJoin(shape, ","),
                     R"(],"data_offsets":[)", begin, ",", end, "]}")));
  }
  return take("}");
}

absl::StatusOr<uint64_t> HeaderBytes(const TensorSet& set,
                                     const Metadata& metadata) {
  uint64_t bytes = 0;
  ABSL_RETURN_IF_ERROR(
      ForEachPieceOfHeader(set, metadata, [&](std::string_view piece) {
        bytes += piece.size();
        if (bytes <= kMaxSafetensorsHeaderBytes) return absl::OkStatus();
        return absl::InvalidArgumentError(
            absl::StrCat(set.size,
                         " records would overflow the 100 MB header of a "
                         "safetensors file. Write a .h5 "
                         "file instead, or keep the parts of --shard apart"));
      }));
  return (bytes + 7) / 8 * 8;  // Aligns the values.
}

}  // namespace

std::string NameInSafetensors(std::string_view id) {
  return EncodeName(id, "", "__metadata__");
}

absl::Status CheckFitsSafetensors(const TensorSet& set) {
  return HeaderBytes(set, set.metadata).status();
}

absl::Status WriteSafetensors(const TensorSet& set, WorkFile& file) {
  Metadata metadata = MetadataWithOrder(set, &NameInSafetensors);
  absl::StatusOr<uint64_t> header_bytes = HeaderBytes(set, metadata);
  if (!header_bytes.ok()) {
    // Omit the input order, which pushes the header over the size limit.
    metadata = set.metadata;
    header_bytes = HeaderBytes(set, metadata);
  }
  ABSL_ASSIGN_OR_RETURN(const uint64_t length, header_bytes);
  ABSL_RETURN_IF_ERROR(
      file.Append({reinterpret_cast<const char*>(&length), sizeof(length)}));
  ABSL_RETURN_IF_ERROR(ForEachPieceOfHeader(
      set, metadata,
      [&](std::string_view piece) { return file.Append(piece); }));
  ABSL_RETURN_IF_ERROR(
      file.Append(std::string(sizeof(length) + length - file.size(), ' ')));
  for (size_t i = 0; i < set.size; ++i) {
    ABSL_ASSIGN_OR_RETURN(const std::string bytes, set.bytes(i));
    ABSL_RETURN_IF_ERROR(file.Append(bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<TensorSet> OpenSafetensors(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<const MappedFile> file,
                        MappedFile::Open(path));
  Metadata metadata;
  ABSL_ASSIGN_OR_RETURN(
      const TensorViews views,
      WithContext(path.string(), ParseSafetensors(file->bytes(), &metadata)));
  const auto closed =
      std::make_shared<ReopenedFile>(ReopenedFile{path, file->version()});
  std::vector<StoredTensor> tensors;
  for (const auto& [name, view] : views) {
    if (view.dtype != "F32")
      return absl::InvalidArgumentError(
          absl::StrCat(path.string(), ": tensor ", name, " is not fp32"));
    tensors.push_back(
        {DecodeName(name), view.shape,
         [closed, offset = view.bytes.data() - file->bytes().data(),
          size = std::ssize(view.bytes)] {
           return closed->Read(offset, size);
         }});
  }
  return SetOf(std::move(metadata), std::move(tensors));
}

}  // namespace esmark::internal::jobs
