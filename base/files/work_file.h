#ifndef ESMARK_BASE_FILES_WORK_FILE_H_
#define ESMARK_BASE_FILES_WORK_FILE_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark::internal {

// A locked file that one process writes incrementally. The destructor removes
// the file unless it was marked as kept or was published. Errors name the file.
class WorkFile {
 public:
  static constexpr char kDraftSuffix[] = ".draft";

  // Opens or creates `path` and locks it, keeping any existing contents.
  // Returns InvalidArgument if another process holds the lock.
  static absl::StatusOr<WorkFile> Open(const std::filesystem::path& path);

  // Returns an empty draft, which Publish(target) later renames to `target`. A
  // target's draft always has the same name, so a draft left behind by a killed
  // process is reused.
  static absl::StatusOr<WorkFile> DraftOf(const std::filesystem::path& target);

  WorkFile(WorkFile&& other) noexcept;
  ~WorkFile();

  const std::filesystem::path& path() const { return path_; }
  int64_t size() const { return size_; }

  // Appending is buffered. The other methods see all that was appended.
  absl::Status Append(std::string_view bytes);
  absl::Status Flush();
  absl::StatusOr<std::string> Read(int64_t offset, int64_t count);
  absl::Status Truncate(int64_t size);

  // Sets whether the file stays on disk when this object is destroyed.
  void set_kept(bool kept) { kept_ = kept; }

  // Unlinks the file now, so that it is not left behind even if the process is
  // killed. It stays open and usable.
  void Unlink();

  // Returns whether path() still refers to this file. Somebody may have deleted
  // it, and another process may since have created a new file there.
  bool IsStillAtPath() const;

  // Flushes the buffer and waits until the whole file is on disk.
  absl::Status Sync();

  // Atomically replaces `target` with this file. If `target` is a symbolic
  // link, replaces the file that it points to. Fails unless IsStillAtPath().
  absl::Status Publish(const std::filesystem::path& target);

 private:
  WorkFile(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  // Writes `bytes` as the last bytes of the file. `size_` must already include
  // them.
  absl::Status WriteTail(std::string_view bytes);
  absl::Status Failure() const;

  std::filesystem::path path_;
  int descriptor_;
  int64_t size_ = 0;  // Includes the bytes in `buffer_`.
  std::string buffer_;
  bool kept_ = false;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_WORK_FILE_H_
