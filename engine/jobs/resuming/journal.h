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

namespace esmark::jobs {

// The finished part of a job: a line that says which job it is, and then
// entries whose sizes are known beforehand. Each has a checksum, so that no
// write has to wait for the disk. A journal with anything in it outlives this
// object, unless it is discarded.
class Journal {
 public:
  // Takes the lock.
  static absl::StatusOr<Journal> Open(const std::filesystem::path& path);

  // Keeps the entries that are whole. If they are of another `job`, that is
  // InvalidArgument, and nothing is changed.
  absl::Status Resume(const Metadata& job,
                      absl::Span<const int64_t> entry_sizes);

  // Forgets all that the file holds.
  absl::Status Clear() { return file_.Truncate(0); }

  int64_t finished() const { return finished_; }
  int64_t bytes_to_come() const {
    return offsets_.back() - offsets_[finished_];
  }

  // Adds the next entry, in parts. Only Flush() makes sure that it survives a
  // kill.
  absl::Status Add(absl::Span<const std::string_view> parts);
  absl::Status Flush();

  absl::StatusOr<std::string> Read(int64_t entry);

  bool HasItsName() const { return file_.HasItsName(); }
  void Discard() { file_.set_kept(false); }

 private:
  explicit Journal(WorkFile file) : file_(std::move(file)) {}

  // Returns the size of the header in the file, or zero if it has none yet.
  // That of another job is InvalidArgument.
  absl::StatusOr<int64_t> ReadHeader(const Metadata& job);

  WorkFile file_;
  std::vector<int64_t> offsets_;
  int64_t finished_ = 0;
};

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_RESUMING_JOURNAL_H_
