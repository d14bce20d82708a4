#include "base/process/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/process/interrupt.h"
#include "base/process/log.h"
#include "base/process/orphans.h"
#include "base/process/spawn.h"

namespace esmark::internal {
namespace {

constexpr size_t kMaxReplyBytes = size_t{64} << 20;
constexpr absl::Duration kExitTimeout = absl::Seconds(3);
constexpr int kPollMilliseconds = 100;

// Several threads may start children at once. This mutex keeps a new child from
// inheriting another's pipes, and from being killed as an orphan before it is
// counted in `live_children`.
constinit std::mutex children_mutex;
int live_children = 0;

// A timeout that pauses while this process is suspended, for example by Ctrl-Z
// or by a job scheduler. Call Expired() more often than once a second, because
// a longer gap counts as one second.
class AwakeTimeout {
 public:
  explicit AwakeTimeout(absl::Duration timeout) : left_(timeout) {}

  bool Expired() {
    const absl::Time now = absl::Now();
    left_ -= std::clamp(now - std::exchange(last_call_, now),
                        absl::ZeroDuration(), absl::Seconds(1));
    return left_ <= absl::ZeroDuration();
  }

 private:
  absl::Duration left_;
  absl::Time last_call_ = absl::Now();
};

bool OpenPipe(std::array<int, 2>& ends) {
  return pipe(ends.data()) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
         fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Subprocess>> Subprocess::Start(
    std::vector<std::string> command, const std::filesystem::path& log,
    std::vector<std::string> variables) {
  const std::scoped_lock lock(children_mutex);
  // Writing to a dead child must return an error instead of killing us.
  std::signal(SIGPIPE, SIG_IGN);
  AdoptOrphans();

  std::array<int, 2> input = {-1, -1};
  std::array<int, 2> output = {-1, -1};
  const absl::Cleanup closer = [&] {
    for (const int end : {input[0], input[1], output[0], output[1]}) close(end);
  };
  if (!OpenPipe(input) || !OpenPipe(output)) {
    return absl::InternalError(absl::StrCat("pipe: ", std::strerror(errno)));
  }
  ABSL_ASSIGN_OR_RETURN(
      const pid_t pid,
      Spawn(std::move(command), {.variables = std::move(variables),
                                 .input = input[0],
                                 .output = output[1],
                                 .log = log,
                                 .own_group = true}));
  ++live_children;
  fcntl(input[1], F_SETFL, O_NONBLOCK);
  return absl::WrapUnique(new Subprocess(pid, std::exchange(input[1], -1),
                                         std::exchange(output[0], -1), log));
}

Subprocess::~Subprocess() {
  close(input_);
  if (!owes_reply_) {
    Resume();
    AwaitExit(kExitTimeout);
  }
  // The child is not yet reaped, so its pid cannot have been reused by another
  // process group.
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  close(output_);
  const std::scoped_lock lock(children_mutex);
  if (--live_children == 0) KillOrphans();
}

absl::StatusOr<std::string> Subprocess::Exchange(std::string_view line,
                                                 absl::Duration timeout) {
  AwakeTimeout deadline(timeout);
  const std::string request = absl::StrCat(line, "\n");
  std::string_view unsent = request;
  std::string reply;
  std::array<char, 1 << 16> chunk;
  owes_reply_ = true;

  for (size_t end = std::string::npos; end == std::string::npos;) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    TrimLongLog();
    if (deadline.Expired()) {
      return absl::DeadlineExceededError(
          absl::StrCat("gave no reply within ", absl::FormatDuration(timeout)));
    }
    std::array<pollfd, 2> ends = {
        {{output_, POLLIN, 0}, {unsent.empty() ? -1 : input_, POLLOUT, 0}}};
    if (poll(ends.data(), ends.size(), kPollMilliseconds) == 0) {
      // A grandchild may hold the pipe open after the child has died.
      if (auto cause = AwaitExit({})) return absl::AbortedError(*cause);
    }
    if (ends[1].revents != 0) {
      const ssize_t sent = write(input_, unsent.data(), unsent.size());
      if (sent > 0) unsent.remove_prefix(sent);
      if (sent < 0 && errno == EPIPE) unsent = {};
    }
    if (ends[0].revents == 0) continue;
    const ssize_t received = read(output_, chunk.data(), chunk.size());
    if (received <= 0) {
      return absl::AbortedError(
          AwaitExit(kExitTimeout).value_or("closed its standard output"));
    }
    reply.append(chunk.data(), received);
    end = reply.find('\n', reply.size() - received);
    if (reply.size() > kMaxReplyBytes ||
        (end != std::string::npos && end + 1 != reply.size())) {
      return absl::DataLossError(
          absl::StrCat("printed more than its one line of reply: \"",
                       absl::CHexEscape(reply.substr(0, 80)),
                       "\"; logs belong on standard error"));
    }
  }
  owes_reply_ = !unsent.empty();
  reply.pop_back();
  return reply;
}

void Subprocess::TrimLongLog() const {
  if (!NeedsTrimming(log_)) return;
  Suspend();
  TrimLog(log_);
  Resume();
}

void Subprocess::Suspend() const { kill(-pid_, SIGSTOP); }

void Subprocess::Resume() const { kill(-pid_, SIGCONT); }

std::optional<int64_t> Subprocess::PeakMemoryBytes() const {
  std::ifstream status(absl::StrCat("/proc/", pid_, "/status"));
  for (std::string word; status >> word;) {
    if (int64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Subprocess::AwaitExit(absl::Duration timeout) const {
  AwakeTimeout deadline(timeout);
  siginfo_t info = {};
  while (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid == 0) {
    if (deadline.Expired()) return std::nullopt;
    absl::SleepFor(absl::Milliseconds(2));
  }
  return DescribeExit(info);
}

}  // namespace esmark::internal
