#include "base/files/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/status.h"

namespace esmark::internal {
namespace {

bool WriteAndSync(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return fsync(descriptor) == 0;
}

std::string DraftOf(const FileContents& file) {
  return absl::StrCat(file.path.string(), ".", getpid(), ".tmp");
}

absl::Status WriteDraft(const FileContents& file) {
  const int descriptor = open(DraftOf(file).c_str(),
                              O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return CannotWrite(file.path.native(), std::strerror(errno));
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  if (WriteAndSync(descriptor, file.contents)) return absl::OkStatus();
  return CannotWrite(file.path.native(), std::strerror(errno));
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  std::error_code not_regular;
  const uintmax_t size = std::filesystem::file_size(path, not_regular);
  const bool too_long = !not_regular && size > max_bytes;
  if (!not_regular && !too_long) contents.reserve(size);
  std::array<char, 1 << 16> chunk;
  while (!too_long && file && contents.size() <= max_bytes) {
    file.read(chunk.data(), chunk.size());
    contents.append(chunk.data(), file.gcount());
  }
  if (too_long || contents.size() > max_bytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(), " is longer than the limit of ", max_bytes, " bytes"));
  }
  if (!file.eof()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot read ", path.string(), ": ", std::strerror(errno)));
  }
  return contents;
}

absl::Status WriteFileAtomically(const std::filesystem::path& path,
                                 std::string_view contents) {
  return WriteFilesTogether({{path, contents}});
}

absl::Status WriteFilesTogether(absl::Span<const FileContents> files) {
  absl::Cleanup remove_drafts = [files] {
    for (const FileContents& file : files) unlink(DraftOf(file).c_str());
  };
  for (const FileContents& file : files) {
    ABSL_RETURN_IF_ERROR(WriteDraft(file));
  }
  for (const FileContents& file : files) {
    if (std::rename(DraftOf(file).c_str(), file.path.c_str()) != 0)
      return CannotWrite(file.path.native(), std::strerror(errno));
  }
  std::move(remove_drafts).Cancel();
  return absl::OkStatus();
}

absl::Status CreateFolder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? CannotWrite(path.native(), error.message()) : absl::OkStatus();
}

absl::StatusOr<TempFolder> TempFolder::Create() {
  std::error_code error;
  const std::filesystem::path root =
      std::filesystem::temp_directory_path(error);
  if (error) return CannotWrite("the temporary folder", error.message());
  std::string name = std::filesystem::absolute(root) / "esmark-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    return CannotWrite(root.native(), std::strerror(errno));
  return TempFolder(name);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace esmark::internal
