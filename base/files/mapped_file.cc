#include "base/files/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/files/truncation_guard.h"
#include "base/text/format.h"

namespace esmark::internal {
namespace {

FileVersion VersionOf(const struct stat& status) {
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
  const timespec changed = status.st_ctimespec;
#else
  const timespec modified = status.st_mtim;
  const timespec changed = status.st_ctim;
#endif
  return {status.st_ino, status.st_size, absl::TimeFromTimespec(modified),
          absl::TimeFromTimespec(changed)};
}

}  // namespace

absl::StatusOr<std::shared_ptr<const MappedFile>> MappedFile::Open(
    const std::filesystem::path& path, IfTruncated if_truncated) {
  const auto cannot_read = [&](std::string_view cause) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read ", path.string(), ": ", cause));
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return cannot_read(std::strerror(errno));
  const absl::Cleanup closer = [descriptor] { close(descriptor); };

  struct stat status = {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
    return cannot_read("not a regular file");
  }
  std::string_view bytes;
  if (const size_t size = status.st_size; size > 0) {
    void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED && errno == ENOMEM) {
      return cannot_read(absl::StrCat("the address space has no room for its ",
                                      FormatBytes(status.st_size),
                                      "; see ulimit -v"));
    }
    if (data == MAP_FAILED) return cannot_read(std::strerror(errno));
    bytes = std::string_view(static_cast<const char*>(data), size);
    if (if_truncated == IfTruncated::kReadZeros) GuardAgainstTruncation(bytes);
  }
  return absl::WrapUnique(new MappedFile(path, VersionOf(status), bytes));
}

MappedFile::~MappedFile() {
  if (bytes_.empty()) return;
  StopGuarding(bytes_);
  munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::optional<FileVersion> CurrentVersionOf(const std::filesystem::path& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return VersionOf(status);
}

absl::Status MappedFile::CheckNotRewritten() const {
  const std::optional<FileVersion> now = CurrentVersionOf(path_);
  const bool rewritten =
      now && now->inode == version_.inode && !IsSameVersion(*now, version_);
  if (!rewritten && !WasTruncated(bytes_)) return absl::OkStatus();
  return absl::InvalidArgumentError(path_.string() +
                                    " was written to while it was being read; "
                                    "try again once it has been saved");
}

void MappedFile::Evict(std::string_view part) const {
  const size_t into_page = (part.data() - bytes_.data()) % getpagesize();
  madvise(const_cast<char*>(part.data() - into_page), part.size() + into_page,
          MADV_DONTNEED);
}

}  // namespace esmark::internal
