#include "engine/checkpoint/safetensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/files/mapped_file.h"
#include "base/status.h"
#include "base/text/json.h"
#include "base/text/json_integers.h"
#include "engine/kernels/host_tensor.h"

namespace esmark::internal {
namespace {

static_assert(std::endian::native == std::endian::little);

absl::StatusOr<uint64_t> HeaderLength(std::string_view file) {
  uint64_t length = 0;
  if (file.size() < sizeof(length)) {
    return absl::InvalidArgumentError("too short to be a safetensors file");
  }
  std::memcpy(&length, file.data(), sizeof(length));
  if (length > kMaxSafetensorsHeaderBytes) {
    return absl::InvalidArgumentError(
        "not a safetensors file: its header would be over 100 MB");
  }
  if (length > file.size() - sizeof(length)) {
    return absl::InvalidArgumentError("truncated within its header");
  }
  return length;
}

struct Entry {
  std::string dtype;
  std::vector<int64_t> shape;
  std::array<int64_t, 2> data_offsets = {};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, dtype, shape, data_offsets)

absl::StatusOr<TensorView> ViewOfEntry(const Json& json,
                                       std::string_view data) {
  ABSL_ASSIGN_OR_RETURN(Entry entry, FromJsonOfIntegers<Entry>(json));
  int64_t size = BytesPerElement(entry.dtype);
  if (size == 0) {
    return absl::InvalidArgumentError("unknown dtype " + entry.dtype);
  }
  for (const int64_t dimension : entry.shape) {
    if (dimension < 0 || __builtin_mul_overflow(size, dimension, &size)) {
      return absl::InvalidArgumentError("impossible shape");
    }
  }
  const auto [begin, end] = entry.data_offsets;
  if (begin < 0 || end < begin || end - begin != size) {
    return absl::InvalidArgumentError("its offsets disagree with its shape");
  }
  if (end > std::ssize(data)) {
    return absl::InvalidArgumentError(
        "it lies past the end: the file is truncated");
  }
  return TensorView{std::move(entry.dtype), std::move(entry.shape),
                    data.substr(begin, size)};
}

// Returns whether the tensors cover `data` with no gap and no overlap.
bool TileExactly(const TensorViews& views, std::string_view data) {
  std::vector<std::pair<const char*, size_t>> extents;
  for (const auto& [name, view] : views) {
    extents.emplace_back(view.bytes.data(), view.bytes.size());
  }
  std::ranges::sort(extents);
  for (const auto& [begin, size] : extents) {
    if (begin != data.data()) return false;
    data.remove_prefix(size);
  }
  return data.empty();
}

}  // namespace

absl::StatusOr<TensorViews> ParseSafetensors(
    std::string_view file, std::map<std::string, std::string>* metadata) {
  ABSL_ASSIGN_OR_RETURN(const uint64_t length, HeaderLength(file));
  file.remove_prefix(sizeof(length));
  ABSL_ASSIGN_OR_RETURN(
      const Json header,
      WithContext("header", ParseJson(file.substr(0, length))));
  if (!header.is_object()) {
    return absl::InvalidArgumentError("the header is not a JSON object");
  }
  const std::string_view data = file.substr(length);
  TensorViews views;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      if (metadata == nullptr) continue;
      ABSL_ASSIGN_OR_RETURN(
          *metadata,
          WithContext("metadata",
                      FromJson<std::map<std::string, std::string>>(entry)));
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(
        views[name], WithContext("tensor " + name, ViewOfEntry(entry, data)));
  }
  if (!TileExactly(views, data)) {
    return absl::InvalidArgumentError("its tensors overlap or leave a gap");
  }
  return views;
}

absl::StatusOr<Arrays> DecodeArrays(std::string_view file) {
  ABSL_ASSIGN_OR_RETURN(const TensorViews views, ParseSafetensors(file));
  Arrays arrays;
  for (const auto& [name, view] : views) {
    if (view.dtype != "F32") {
      return absl::InvalidArgumentError(
          absl::StrCat("tensor ", name, " is ", view.dtype, ", not F32"));
    }
    Array& array = arrays[name] = Array(view.shape);
    std::ranges::copy(view.bytes, reinterpret_cast<char*>(array.values.data()));
  }
  return arrays;
}

absl::StatusOr<Arrays> ReadArrays(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(path));
  return WithContext(path.string(), DecodeArrays(file->bytes()));
}

std::string EncodeSafetensorsHeader(const TensorViews& views) {
  Json entries = Json::object();
  int64_t end = 0;
  for (const auto& [name, view] : views) {
    const int64_t bytes =
        CountElements(view.shape) * BytesPerElement(view.dtype);
    const int64_t begin = std::exchange(end, end + bytes);
    entries[name] = Entry{view.dtype, view.shape, {begin, end}};
  }
  std::string json = DumpJson(entries);
  json.resize((json.size() + 7) / 8 * 8, ' ');  // Aligns the data.
  const uint64_t length = json.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof(length)) +
         json;
}

std::string EncodeArrays(const Arrays& arrays) {
  TensorViews views;
  size_t bytes = 0;
  for (const auto& [name, array] : arrays) {
    // An array without a shape has no values either.
    views[name] = {"F32", array.values.empty() && array.shape.empty()
                              ? std::vector<int64_t>{0}
                              : array.shape};
    bytes += array.bytes().size();
  }
  std::string file = EncodeSafetensorsHeader(views);
  file.reserve(file.size() + bytes);
  for (const auto& [name, array] : arrays) file += array.bytes();
  return file;
}

}  // namespace esmark::internal
