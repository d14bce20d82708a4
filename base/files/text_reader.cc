#include "base/files/text_reader.h"

#include <array>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "archive.h"

namespace esmark::internal {
namespace {

// Rejects formats that users often pass by mistake, which it recognizes by
// their magic numbers.
absl::Status CheckStartsAsText(std::string_view start) {
  struct Kind {
    std::string_view signature;
    std::string_view complaint;
    size_t offset = 0;
  };
  constexpr std::string_view kUtf16 = "UTF-16; save it as UTF-8";
  constexpr auto kKinds = std::to_array<Kind>({
      {"\xff\xfe", kUtf16},
      {"\xfe\xff", kUtf16},
      {"PK\x03\x04",
       "a zip archive or an Office file; unpack it, or save it as plain text"},
      {"\xd0\xcf\x11\xe0", "an Office file; save it as plain text"},
      {"{\\rtf", "rich text; save it as plain text"},
      {"%PDF-", "a PDF file, not plain text"},
      {"\x89HDF", "an HDF5 file, not plain text"},
      {"PAR1\x15", "a Parquet file; export it as plain text"},
      {std::string_view("\0ustar", 6), "a tar archive; unpack it", 256},
  });
  for (const auto& [signature, complaint, offset] : kKinds) {
    if (start.size() > offset && start.substr(offset).starts_with(signature))
      return absl::InvalidArgumentError(absl::StrCat("it is ", complaint));
  }
  return absl::OkStatus();
}

}  // namespace

TextReader::TextReader(std::unique_ptr<GzipReader> source)
    : source_(std::move(source)),
      archive_(archive_read_new(), archive_read_free) {}

absl::StatusOr<std::unique_ptr<TextReader>> TextReader::Open(
    const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<GzipReader> source,
                        GzipReader::Open(path));
  auto reader = absl::WrapUnique(new TextReader(std::move(source)));
  archive* const stream = reader->archive_.get();
  // libarchive's other filters stay off, because they would run external
  // programs.
  for (const auto support :
       {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_filter_lz4,
        archive_read_support_format_raw, archive_read_support_format_empty})
    support(stream);
  const auto supply = [](archive* /*stream*/, void* self,
                         const void** data) -> la_ssize_t {
    const auto bytes = static_cast<TextReader*>(self)->Supply();
    if (!bytes.ok()) return ARCHIVE_FATAL;
    *data = bytes->data();
    return std::ssize(*bytes);
  };
  if (archive_read_open(stream, reader.get(), nullptr, supply, nullptr) !=
      ARCHIVE_OK)
    return reader->Failure();
  archive_entry* entry = nullptr;
  const int code = archive_read_next_header(stream, &entry);
  reader->ended_ = code == ARCHIVE_EOF;
  if (code != ARCHIVE_OK && !reader->ended_) return reader->Failure();
  return reader;
}

absl::StatusOr<std::string_view> TextReader::Next() {
  const void* data = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  const int code =
      ended_ ? ARCHIVE_EOF
             : archive_read_data_block(archive_.get(), &data, &size, &offset);
  if (code == ARCHIVE_EOF) {
    ended_ = true;
    ABSL_RETURN_IF_ERROR(source_status_);
    // libarchive may stop silently at trailing bytes that are not part of the
    // compressed data, so check that it consumed all of the input.
    ABSL_RETURN_IF_ERROR(Supply().status());
    if (archive_filter_bytes(archive_.get(), -1) < supplied_bytes_)
      return Failure();
    return std::string_view();
  }
  if (code != ARCHIVE_OK) return Failure();
  const std::string_view bytes(static_cast<const char*>(data), size);
  if (!std::exchange(started_, true)) {
    ABSL_RETURN_IF_ERROR(CheckStartsAsText(bytes));
  }
  return bytes;
}

absl::StatusOr<std::string_view> TextReader::Supply() {
  ABSL_RETURN_IF_ERROR(source_status_);
  absl::StatusOr<std::string_view> bytes = source_->Next();
  source_status_ = bytes.status();
  if (bytes.ok()) supplied_bytes_ += std::ssize(*bytes);
  return bytes;
}

absl::Status TextReader::Failure() const {
  if (!source_status_.ok()) return source_status_;
  return absl::InvalidArgumentError(
      "its compressed data is damaged, cut short, or followed by something "
      "else");
}

absl::StatusOr<std::string> ReadText(const std::filesystem::path& path,
                                     size_t max_bytes) {
  ABSL_ASSIGN_OR_RETURN(const auto reader, TextReader::Open(path));
  for (std::string text;;) {
    ABSL_ASSIGN_OR_RETURN(const std::string_view bytes, reader->Next());
    if (bytes.empty()) return text;
    if (bytes.size() > max_bytes - text.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat("it is larger than the limit of ", max_bytes, " bytes"));
    }
    text += bytes;
  }
}

}  // namespace esmark::internal
