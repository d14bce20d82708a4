#include "engine/jobs/resuming/journal.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "base/text/json.h"

namespace esmark::internal::jobs {
namespace {

constexpr std::string_view kMagic = "esmark journal ";
constexpr int64_t kMaxHeaderBytes = 1 << 20;
constexpr int64_t kChecksumBytes = 4;

std::string Checksum(absl::Span<const std::string_view> parts) {
  absl::crc32c_t sum{0};
  for (const std::string_view part : parts) sum = absl::ExtendCrc32c(sum, part);
  const auto crc = static_cast<uint32_t>(sum);
  return {reinterpret_cast<const char*>(&crc), kChecksumBytes};
}

}  // namespace

absl::StatusOr<Journal> Journal::Open(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(WorkFile file, WorkFile::Open(path));
  file.set_kept(file.size() > 0);
  return Journal(std::move(file));
}

absl::StatusOr<int64_t> Journal::ReadHeader(const Metadata& job) {
  ABSL_ASSIGN_OR_RETURN(const std::string start,
                        file_.Read(0, std::min(file_.size(), kMaxHeaderBytes)));
  const size_t end = start.find('\n');
  // A full disk may have truncated the header. That counts as no header.
  if (end == std::string::npos &&
      (start.starts_with(kMagic) || kMagic.starts_with(start)))
    return 0;
  const absl::StatusOr<Metadata> old =
      DecodeJson<Metadata>(absl::StripPrefix(start.substr(0, end), kMagic));
  const std::optional<std::string> change =
      old.ok() ? FirstDifference(*old, job) : std::nullopt;
  if (old.ok() && !change && start.starts_with(kMagic) &&
      end != std::string::npos)
    return end + 1;
  return absl::InvalidArgumentError(absl::StrCat(
      file_.path().string(),
      change ? " holds unfinished work, which cannot be resumed: " + *change
             : " is not a journal of this job",
      ". Run the job as it was, or add --restart to start anew"));
}

absl::Status Journal::Resume(const Metadata& job,
                             absl::Span<const int64_t> entry_sizes) {
  const std::string header = absl::StrCat(kMagic, DumpJson(job), "\n");
  ABSL_ASSIGN_OR_RETURN(const int64_t old_bytes, ReadHeader(job));
  offsets_ = {old_bytes > 0 ? old_bytes : std::ssize(header)};
  offsets_.reserve(entry_sizes.size() + 1);
  for (const int64_t size : entry_sizes)
    offsets_.push_back(offsets_.back() + size + kChecksumBytes);
  if (old_bytes == 0) {
    file_.set_kept(false);
    ABSL_RETURN_IF_ERROR(file_.Truncate(0));
    return file_.Append(header);
  }
  while (finished_ < std::ssize(entry_sizes) &&
         offsets_[finished_ + 1] <= file_.size() && Read(finished_).ok()) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    ++finished_;
  }
  return file_.Truncate(offsets_[finished_]);
}

absl::Status Journal::Add(absl::Span<const std::string_view> parts) {
  file_.set_kept(true);
  ++finished_;
  for (const std::string_view part : parts) {
    ABSL_RETURN_IF_ERROR(file_.Append(part));
  }
  return file_.Append(Checksum(parts));
}

absl::Status Journal::Flush() { return file_.Flush(); }

absl::StatusOr<std::string> Journal::Read(int64_t entry) {
  ABSL_ASSIGN_OR_RETURN(
      std::string bytes,
      file_.Read(offsets_[entry], offsets_[entry + 1] - offsets_[entry]));
  const std::string stored = bytes.substr(bytes.size() - kChecksumBytes);
  bytes.resize(bytes.size() - kChecksumBytes);
  if (stored == Checksum({bytes})) return bytes;
  return absl::DataLossError(file_.path().string() +
                             " is damaged; run the same command again");
}

}  // namespace esmark::internal::jobs
