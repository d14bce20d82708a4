#include "base/files/output_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/status.h"

namespace esmark::internal {

bool IsStandardOutput(const std::filesystem::path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1";
}

absl::StatusOr<OutputStream> OutputStream::Open(
    const std::filesystem::path& path) {
  OutputStream output(path);
  if (IsStandardOutput(path)) return output;
  if (std::error_code error; std::filesystem::is_other(path, error)) {
    output.device_.open(path, std::ios::binary);
    ABSL_RETURN_IF_ERROR(output.StreamStatus());
    return output;
  }
  ABSL_ASSIGN_OR_RETURN(WorkFile draft, WorkFile::DraftOf(path));
  output.draft_.emplace(std::move(draft));
  return output;
}

absl::Status OutputStream::Append(std::string_view bytes) {
  if (draft_) return draft_->Append(bytes);
  stream() << bytes;
  return StreamStatus();
}

absl::Status OutputStream::Finish() {
  if (draft_) return draft_->Publish(path_);
  stream().flush();
  return StreamStatus();
}

std::ostream& OutputStream::stream() {
  return IsStandardOutput(path_) ? std::cout : device_;
}

absl::Status OutputStream::StreamStatus() {
  if (stream()) return absl::OkStatus();
  return CannotWrite(path_ == "-" ? "standard output" : path_.c_str(),
                     std::strerror(errno));
}

absl::Status WriteOutput(const std::filesystem::path& path,
                         std::string_view contents) {
  ABSL_ASSIGN_OR_RETURN(OutputStream output, OutputStream::Open(path));
  ABSL_RETURN_IF_ERROR(output.Append(contents));
  return output.Finish();
}

}  // namespace esmark::internal
