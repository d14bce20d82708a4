#ifndef ESMARK_BASE_FILES_WORK_FILE_H_
#define ESMARK_BASE_FILES_WORK_FILE_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark {

// A file that one process fills bit by bit, and that is removed at the end of
// its scope unless it was kept or published. Its errors name the file.
class WorkFile {
 public:
  static constexpr char kDraftSuffix[] = ".draft";

  // Opens or creates `path`, and locks it. What it holds stays. If another
  // process has the lock, that is InvalidArgument.
  static absl::StatusOr<WorkFile> Open(const std::filesystem::path& path);

  // An empty file from which Publish(target) can make `target`. Its name is
  // always the same, so that one which a kill left behind is taken over.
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

  void set_kept(bool kept) { kept_ = kept; }

  // Removes its name now, so that not even a kill leaves it behind.
  void Unlink();

  // Whether path() still leads to this file. Somebody may have deleted it, and
  // another process may have made a new one there since.
  bool HasItsName() const;

  // Waits until the disk holds all of it.
  absl::Status Sync();

  // Replaces `target` by this file, or what `target` links to. That fails
  // unless HasItsName().
  absl::Status Publish(const std::filesystem::path& target);

 private:
  WorkFile(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  // Writes `bytes`, which end where the file does.
  absl::Status WriteTail(std::string_view bytes);
  absl::Status Failure() const;

  std::filesystem::path path_;
  int descriptor_;
  int64_t size_ = 0;  // With the buffer.
  std::string buffer_;
  bool kept_ = false;
};

}  // namespace esmark

#endif  // ESMARK_BASE_FILES_WORK_FILE_H_
