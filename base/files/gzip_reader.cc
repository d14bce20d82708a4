#include "base/files/gzip_reader.h"

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/interrupt.h"

namespace esmark::internal {
namespace {

constexpr int kGzipWindowBits = 16 + MAX_WBITS;

absl::Status CannotRead() {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot read it: ", std::strerror(errno)));
}

std::string_view Text(const Bytef* bytes, size_t count) {
  return {reinterpret_cast<const char*>(bytes), count};
}

}  // namespace

absl::StatusOr<std::unique_ptr<GzipReader>> GzipReader::Open(
    const std::filesystem::path& path) {
  std::FILE* file = path == "-" ? fdopen(dup(STDIN_FILENO), "rb")
                                : std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return CannotRead();
  return absl::WrapUnique(new GzipReader(file));
}

GzipReader::GzipReader(std::FILE* file) : file_(file) {
  inflateInit2(&stream_, kGzipWindowBits);
  StartMember();
}

void GzipReader::StartMember() {
  inflateReset(&stream_);
  subfield_ = {};
  header_ = {.extra = subfield_.data(),
             .extra_max = static_cast<uInt>(subfield_.size())};
  inflateGetHeader(&stream_, &header_);
}

GzipReader::~GzipReader() {
  inflateEnd(&stream_);
  std::fclose(file_);
}

absl::StatusOr<std::string_view> GzipReader::Next() {
  while (true) {
    ABSL_RETURN_IF_ERROR(Refill());
    if (gzipped_ != true)
      return Text(input_.data(), std::exchange(stream_.avail_in, 0));
    if (!within_member_ && stream_.avail_in == 0) {
      if (!awaits_empty_member_) return std::string_view();
      return absl::InvalidArgumentError(
          "it is cut short: BGZF's end marker, which bgzip writes last, is "
          "missing");
    }
    // Some programs pad a file with zeros.
    if (!within_member_ && *stream_.next_in == 0) {
      ++stream_.next_in;
      --stream_.avail_in;
      continue;
    }
    stream_.next_out = output_.data();
    stream_.avail_out = output_.size();
    const int code = inflate(&stream_, Z_NO_FLUSH);
    within_member_ = code == Z_OK;
    if (code == Z_STREAM_END) {
      awaits_empty_member_ = stream_.total_out > 0 &&
                             Text(subfield_.data(), subfield_.size()) == "BC";
      StartMember();
    } else if (code != Z_OK) {
      return absl::InvalidArgumentError(
          "its gzip data is damaged, cut short, or followed by something else");
    }
    if (stream_.avail_out < output_.size())
      return Text(output_.data(), output_.size() - stream_.avail_out);
  }
}

absl::Status GzipReader::Refill() {
  absl::Status status;
  if (stream_.avail_in == 0) {
    stream_.next_in = input_.data();
    stream_.avail_in = std::fread(input_.data(), 1, input_.size(), file_);
    if (std::ferror(file_) != 0) status = CannotRead();
    if (!gzipped_)
      gzipped_ = Text(input_.data(), stream_.avail_in).starts_with("\x1f\x8b");
  }
  ABSL_RETURN_IF_ERROR(CheckInterrupt());
  return status;
}

}  // namespace esmark::internal
