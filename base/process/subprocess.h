#ifndef ESMARK_BASE_PROCESS_SUBPROCESS_H_
#define ESMARK_BASE_PROCESS_SUBPROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace esmark::internal {

// A child process that answers each line of input with a line of output. It
// runs without a shell, in a process group of its own. Neither it nor anything
// that it started outlives this object.
class Subprocess {
 public:
  // Starts `command`, looked up in PATH. Its standard error is appended to
  // `log`, or is shared with this process if `log` is empty. `variables`
  // ("NAME=value") are added to its environment. Errors are those of Spawn().
  static absl::StatusOr<std::unique_ptr<Subprocess>> Start(
      std::vector<std::string> command, const std::filesystem::path& log = {},
      std::vector<std::string> variables = {});

  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

  // Closes the child's standard input, waits briefly for it to exit, and then
  // kills whatever is still running.
  ~Subprocess();

  // Sends `line` and returns the reply. Fails with Aborted if the child died,
  // DeadlineExceeded if it took longer than `timeout`, DataLoss if it wrote
  // anything but one line, and Cancelled on an interrupt. Time for which this
  // process is suspended does not count.
  absl::StatusOr<std::string> Exchange(std::string_view line,
                                       absl::Duration timeout);

  pid_t pid() const { return pid_; }

  // Pause and continue the whole process group, with SIGSTOP and SIGCONT.
  void Suspend() const;
  void Resume() const;

  // Returns the child's peak resident memory, or nullopt if the system does not
  // report it.
  std::optional<int64_t> PeakMemoryBytes() const;

 private:
  Subprocess(pid_t pid, int input, int output, std::filesystem::path log)
      : pid_(pid), input_(input), output_(output), log_(std::move(log)) {}

  // Keeps a child that prints without end from filling the disk.
  void TrimLongLog() const;

  // Waits up to `timeout` for the child to exit. Returns how it ended, or
  // nullopt if it is still running.
  std::optional<std::string> AwaitExit(absl::Duration timeout) const;

  const pid_t pid_;
  const int input_;
  const int output_;
  const std::filesystem::path log_;
  bool owes_reply_ = false;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_SUBPROCESS_H_
