#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "base/text/json.h"
#include "engine/jobs/formats/file_formats.h"

// zlib's own header may be in this translation unit too.
#define MINIZ_NO_ZLIB_COMPATIBLE_NAMES
#include "miniz/miniz.h"

namespace esmark::internal::jobs {
namespace {

std::string NpyHeader(std::string_view dtype, absl::Span<const int64_t> shape) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr size_t kAlignment = 64;
  std::string text = absl::StrCat("{'descr': '", dtype,
                                  "', 'fortran_order': False, 'shape': (",
                                  absl::StrJoin(shape, ", "), ",), }");
  text.append(kAlignment - 1 -
                  (kMagic.size() + sizeof(uint16_t) + text.size()) % kAlignment,
              ' ');
  text += '\n';
  const auto length = static_cast<uint16_t>(text.size());
  return absl::StrCat(
      kMagic,
      std::string_view(reinterpret_cast<const char*>(&length), sizeof(length)),
      text);
}

// Streams a .npy file whose rows are made one at a time.
struct NpyStream {
  // Copies the next bytes into `buffer` and returns their number, which is zero
  // at the end of the file or after an error.
  size_t CopyTo(char* buffer, size_t room) {
    if (copied == piece.size() && next_row < rows && status.ok()) {
      absl::StatusOr<std::string> bytes = row(next_row++);
      status = bytes.status();
      piece = std::move(bytes).value_or("");
      copied = 0;
    }
    const size_t count = piece.copy(buffer, room, copied);
    copied += count;
    return count;
  }

  std::string piece;  // The header, and later the current row.
  size_t rows = 0;
  size_t row_bytes = 0;
  std::function<absl::StatusOr<std::string>(size_t)> row;
  size_t next_row = 0;
  size_t copied = 0;  // Bytes of `piece` copied so far.
  absl::Status status;
};

// Converts `id` to UTF-32, which NumPy uses for strings. An id that is not
// valid UTF-8 is percent-encoded first.
std::u32string WideId(std::string_view id) {
  const bool is_text = !absl::StrContains(DumpJson(id), "\ufffd");
  const std::string text = is_text ? std::string(id) : EncodeName(id, "", "");
  return std::filesystem::path(std::u8string(text.begin(), text.end()))
      .u32string();
}

NpyStream IdsOf(const TensorSet& set, const std::vector<size_t>& order) {
  size_t width = 1;
  for (const size_t i : order)
    width = std::max(width, WideId(set.id(i)).size());
  return {.piece = NpyHeader(absl::StrCat("<U", width), {std::ssize(order)}),
          .rows = order.size(),
          .row_bytes = width * sizeof(char32_t),
          .row = [&set, &order, width](size_t row) {
            std::u32string id = WideId(set.id(order[row]));
            id.resize(width);
            return std::string(reinterpret_cast<const char*>(id.data()),
                               width * sizeof(char32_t));
          }};
}

NpyStream EmbeddingsOf(const TensorSet& set, const std::vector<size_t>& order) {
  std::vector<int64_t> shape =
      order.empty() ? std::vector<int64_t>{0} : set.shape(0);
  const auto row_bytes = static_cast<size_t>(BytesOfShape(shape));
  shape.insert(shape.begin(), std::ssize(order));
  return {.piece = NpyHeader("<f4", shape),
          .rows = order.size(),
          .row_bytes = row_bytes,
          .row = [&](size_t row) { return set.bytes(order[row]); }};
}

}  // namespace

absl::Status CheckFitsNpz(const TensorSet& set) {
  const auto says = [&](const char* key, std::string_view value) {
    return set.metadata.contains(key) && set.metadata.at(key) == value;
  };
  if (set.metadata.contains("shard"))
    return absl::InvalidArgumentError(
        "a .npz file cannot be a shard; write .h5 files, and merge them into "
        "one .npz");
  if (!says("content", "embeddings") || says("pool", "none"))
    return absl::InvalidArgumentError(
        "a .npz file holds only pooled embeddings; write a .h5 or .safetensors "
        "file");
  if (!set.position)
    return absl::InvalidArgumentError(
        "the shards do not record the order of their input; write a .h5 or "
        ".safetensors file");
  for (size_t i = 1; i < set.size; ++i) {
    if (set.shape(i) != set.shape(0))
      return absl::InvalidArgumentError("the embeddings differ in shape");
  }
  return absl::OkStatus();
}

absl::Status WriteNpz(const TensorSet& set, WorkFile& file) {
  struct Sink {
    WorkFile& file;
    absl::Status status;
  } sink = {file};
  mz_zip_archive zip = {};
  zip.m_pIO_opaque = &sink;
  // The offset can be ignored, because these calls make miniz write
  // sequentially.
  zip.m_pWrite = [](void* opaque, mz_uint64 /*offset*/, const void* bytes,
                    size_t count) {
    auto& [to, status] = *static_cast<Sink*>(opaque);
    status.Update(to.Append({static_cast<const char*>(bytes), count}));
    return status.ok() ? count : 0;
  };
  const auto read = [](void* stream, mz_uint64 /*offset*/, void* buffer,
                       size_t room) {
    return static_cast<NpyStream*>(stream)->CopyTo(static_cast<char*>(buffer),
                                                   room);
  };
  bool written = mz_zip_writer_init_v2(&zip, 0, MZ_ZIP_FLAG_WRITE_ZIP64) != 0;
  const absl::Cleanup end = [&] { mz_zip_writer_end(&zip); };

  const std::vector<size_t> order = InputOrder(set);
  const std::string comment = DumpJson(set.metadata).substr(0, UINT16_MAX);
  for (auto [name, stream] : {std::pair("ids.npy", IdsOf(set, order)),
                              {"embeddings.npy", EmbeddingsOf(set, order)}}) {
    const size_t bytes = stream.piece.size() + stream.rows * stream.row_bytes;
    written =
        written && mz_zip_writer_add_read_buf_callback(
                       &zip, name, read, &stream, bytes, /*pFile_time=*/nullptr,
                       comment.data(), static_cast<mz_uint16>(comment.size()),
                       MZ_NO_COMPRESSION, nullptr, 0, nullptr, 0) != 0;
    ABSL_RETURN_IF_ERROR(stream.status);
  }
  written = written && mz_zip_writer_finalize_archive(&zip) != 0;
  ABSL_RETURN_IF_ERROR(sink.status);
  return written ? absl::OkStatus()
                 : CannotWrite(
                       file.path().native(),
                       mz_zip_get_error_string(mz_zip_get_last_error(&zip)));
}

}  // namespace esmark::internal::jobs
