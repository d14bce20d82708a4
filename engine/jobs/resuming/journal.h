#ifndef ESMARK_ENGINE_JOBS_RESUMING_JOURNAL_H_
#define ESMARK_ENGINE_JOBS_RESUMING_JOURNAL_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/files/work_file.h"
#include "engine/jobs/formats/tensor_set.h"

namespace esmark::internal::jobs {

// An append-only file of a job's finished results, from which an interrupted
// job resumes. It has a header line that identifies the job, followed by
// entries whose sizes are known in advance. Each entry has a checksum that
// reveals an incomplete write, so no write has to wait for the disk. A journal
// that holds results remains on disk after this object is destroyed, unless
// Discard() was called.
class Journal {
 public:
  // Opens or creates the file, and locks it.
  static absl::StatusOr<Journal> Open(const std::filesystem::path& path);

  // Prepares to append: keeps the leading entries that are intact and truncates
  // the rest. Returns InvalidArgument, and changes nothing, if the file belongs
  // to a different `job`.
  absl::Status Resume(const Metadata& job,
                      absl::Span<const int64_t> entry_sizes);

  // Erases the file's contents.
  absl::Status Clear() { return file_.Truncate(0); }

  int64_t finished() const { return finished_; }
  int64_t bytes_to_come() const {
    return offsets_.back() - offsets_[finished_];
  }

  // Appends the next entry, which is the concatenation of `parts`. The entry is
  // certain to survive a kill of the process only after Flush().
  absl::Status Add(absl::Span<const std::string_view> parts);
  absl::Status Flush();

  absl::StatusOr<std::string> Read(int64_t entry);

  // Returns whether the path still refers to this file.
  bool IsStillAtPath() const { return file_.IsStillAtPath(); }
  void Discard() { file_.set_kept(false); }

 private:
  explicit Journal(WorkFile file) : file_(std::move(file)) {}

  // Returns the size of the file's header, or zero if it has none yet. Returns
  // InvalidArgument if the header belongs to a different job.
  absl::StatusOr<int64_t> ReadHeader(const Metadata& job);

  WorkFile file_;
  std::vector<int64_t> offsets_;
  int64_t finished_ = 0;
};

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_RESUMING_JOURNAL_H_
