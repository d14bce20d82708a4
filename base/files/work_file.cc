#include "base/files/work_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace esmark::internal {
namespace {

constexpr size_t kBufferBytes = 1 << 20;

std::filesystem::path Resolved(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path resolved =
      std::filesystem::weakly_canonical(path, error);
  return std::filesystem::is_symlink(path, error) && !resolved.empty()
             ? resolved
             : path;
}

bool LacksItsFolder(const std::filesystem::path& path) {
  std::error_code ignored;
  return path.has_parent_path() &&
         !std::filesystem::exists(path.parent_path(), ignored);
}

}  // namespace

absl::StatusOr<WorkFile> WorkFile::Open(const std::filesystem::path& path) {
  while (true) {
    WorkFile file(path, open(path.c_str(),
                             O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    file.kept_ = true;  // Never delete a file before we hold its lock.
    if (file.descriptor_ < 0 && errno == ENOENT && LacksItsFolder(path))
      return absl::InvalidArgumentError(
          absl::StrCat("there is no folder ", path.parent_path().string(),
                       "; create it first"));
    if (file.descriptor_ < 0) return file.Failure();
    // Only EWOULDBLOCK is a failure. Some cluster file systems do not support
    // locks and give another error; there we continue without one.
    if (flock(file.descriptor_, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) {
      return absl::InvalidArgumentError(absl::StrCat(
          "another process is writing ", path.string(), ", and has it locked"));
    }
    // The previous owner may have removed or published the file before
    // releasing the lock. In that case, open the path again.
    struct stat opened = {};
    if (fstat(file.descriptor_, &opened) != 0) return file.Failure();
    if (!file.IsStillAtPath()) continue;
    file.size_ = opened.st_size;
    file.kept_ = false;
    return file;
  }
}

absl::StatusOr<WorkFile> WorkFile::DraftOf(
    const std::filesystem::path& target) {
  std::error_code error;
  if (std::filesystem::exists(target, error) &&
      !std::filesystem::is_regular_file(target, error)) {
    return absl::InvalidArgumentError(
        target.string() + " is not a file, and will not be replaced by one");
  }
  ABSL_ASSIGN_OR_RETURN(WorkFile draft,
                        Open(Resolved(target).concat(kDraftSuffix)));
  ABSL_RETURN_IF_ERROR(draft.Truncate(0));
  return draft;
}

WorkFile::WorkFile(WorkFile&& other) noexcept
    : path_(std::move(other.path_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_),
      buffer_(std::move(other.buffer_)),
      kept_(std::exchange(other.kept_, true)) {}

WorkFile::~WorkFile() {
  if (!kept_) Unlink();
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status WorkFile::Append(std::string_view bytes) {
  if (bytes.size() >= kBufferBytes) {
    ABSL_RETURN_IF_ERROR(Flush());
    size_ += std::ssize(bytes);
    return WriteTail(bytes);
  }
  buffer_.append(bytes);
  size_ += std::ssize(bytes);
  return buffer_.size() < kBufferBytes ? absl::OkStatus() : Flush();
}

absl::Status WorkFile::Flush() {
  ABSL_RETURN_IF_ERROR(WriteTail(buffer_));
  buffer_.clear();
  return absl::OkStatus();
}

absl::Status WorkFile::WriteTail(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(),
                                   size_ - std::ssize(bytes));
    if (written < 0 && errno != EINTR) return Failure();
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> WorkFile::Read(int64_t offset, int64_t count) {
  ABSL_RETURN_IF_ERROR(Flush());
  std::string bytes(count, '\0');
  for (int64_t done = 0; done < count;) {
    const ssize_t got =
        pread(descriptor_, bytes.data() + done, count - done, offset + done);
    if (got == 0) return absl::DataLossError(path_.string() + " was cut short");
    if (got < 0 && errno != EINTR)
      return absl::DataLossError(absl::StrCat("cannot read ", path_.string(),
                                              ": ", std::strerror(errno)));
    if (got > 0) done += got;
  }
  return bytes;
}

absl::Status WorkFile::Truncate(int64_t size) {
  ABSL_RETURN_IF_ERROR(Flush());
  if (ftruncate(descriptor_, size) != 0) return Failure();
  size_ = size;
  return absl::OkStatus();
}

void WorkFile::Unlink() {
  if (IsStillAtPath()) unlink(path_.c_str());
  kept_ = true;
}

bool WorkFile::IsStillAtPath() const {
  struct stat opened = {};
  struct stat named = {};
  return fstat(descriptor_, &opened) == 0 && stat(path_.c_str(), &named) == 0 &&
         named.st_ino == opened.st_ino;
}

absl::Status WorkFile::Sync() {
  ABSL_RETURN_IF_ERROR(Flush());
  return fsync(descriptor_) == 0 ? absl::OkStatus() : Failure();
}

absl::Status WorkFile::Publish(const std::filesystem::path& target) {
  ABSL_RETURN_IF_ERROR(Sync());
  if (!IsStillAtPath())
    return CannotWrite(path_.native(), "it was deleted while it was in use");
  if (std::rename(path_.c_str(), Resolved(target).c_str()) != 0)
    return Failure();
  kept_ = true;
  return absl::OkStatus();
}

absl::Status WorkFile::Failure() const {
  return CannotWrite(path_.native(), std::strerror(errno));
}

}  // namespace esmark::internal
