#include "subject/client/shortage.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <latch>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "hw/topology.h"
#include "result/verdict.h"

namespace esmark::internal {
namespace {

absl::Status CheckCanWrite(const std::filesystem::path& folder, int64_t bytes) {
  // Write a real file, since checking the free space would miss disk quotas and
  // `ulimit -f`.
  constexpr int64_t kLeastBytes = 1 << 20;
  constexpr int64_t kMostBytes = 256 << 20;
  const std::filesystem::path file = folder / "room";
  absl::Status written = WriteFileAtomically(
      file, std::string(std::min(kLeastBytes + bytes, kMostBytes), '\0'));
  std::error_code ignored;
  std::filesystem::remove(file, ignored);
  if (written.ok()) return written;
  return absl::UnavailableError(
      absl::StrCat("there is no room in ", folder.parent_path().string(),
                   ". Set TMPDIR to a folder that has some"));
}

bool Names(const absl::Status& failure, int error) {
  return absl::StrContains(failure.message(), std::strerror(error));
}

}  // namespace

absl::Status CheckCanStartThreads(int threads) {
  // LibTorch keeps two pools of threads, and runtimes have a few helpers.
  const int needed = 2 * (threads + UsableThreads()) + 4;
  absl::Status status;
  std::latch release(1);
  std::vector<std::thread> started;
  try {
    while (std::ssize(started) < needed)
      started.emplace_back([&release] { release.wait(); });
  } catch (const std::system_error&) {
    status = absl::UnavailableError(
        absl::StrCat("the system allows only ", started.size(),
                     " more threads, and the run needs ", needed,
                     ". Raise `ulimit -u`, or the cgroup's pids.max"));
  }
  release.count_down();
  for (std::thread& thread : started) thread.join();
  return status;
}

absl::Status BlameShortageIfAny(absl::Status failure, const Resources& needed) {
  if (!BlamesSubject(failure)) return failure;
  absl::Status shortage = CheckCanWrite(needed.folder, needed.file_bytes);
  // A subject that reports failing to start a thread may need far more threads
  // than is typical, so check for a larger number.
  shortage.Update(CheckCanStartThreads(
      Names(failure, EAGAIN) ? 8 * needed.threads + 32 : needed.threads));
  if (!shortage.ok()) {
    return absl::UnavailableError(
        absl::StrCat(shortage.message(), " (", failure.message(), ")"));
  }
  // The temporary files that filled the disk may be gone by now.
  return Names(failure, ENOSPC) || Names(failure, EDQUOT)
             ? absl::UnavailableError(failure.message())
             : failure;
}

}  // namespace esmark::internal
