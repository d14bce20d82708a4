#include "hw/process.h"

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "hw/cpu_list.h"

namespace esmark::internal {
namespace {

namespace fs = std::filesystem;

fs::path FolderOf(pid_t pid) { return absl::StrCat("/proc/", pid); }

// Returns "" if the file cannot be read, since a process may exit at any time.
std::string Contents(const fs::path& file) {
  return ReadFile(file).value_or("");
}

// Returns the value of the line "NAME:\tVALUE" in a status file, or "".
std::string Field(std::string_view status, std::string_view name) {
  for (std::string_view line : absl::StrSplit(status, '\n')) {
    if (absl::ConsumePrefix(&line, name) && absl::ConsumePrefix(&line, ":\t"))
      return std::string(line);
  }
  return "";
}

int64_t Number(std::string_view text) {
  int64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

std::vector<ThreadState> ThreadsOf(pid_t pid) {
  std::vector<ThreadState> threads;
  std::error_code error;
  for (fs::directory_iterator task(FolderOf(pid) / "task", error);
       task != fs::directory_iterator(); task.increment(error)) {
    const std::string status = Contents(task->path() / "status");
    const std::string state = Field(status, "State");
    if (state.empty() || state.starts_with('Z') || state.starts_with('X'))
      continue;
    double running_nanoseconds = 0;
    double waiting_nanoseconds = 0;
    std::ifstream(task->path() / "schedstat") >> running_nanoseconds >>
        waiting_nanoseconds;
    threads.push_back(
        {.id = static_cast<pid_t>(Number(Field(status, "Pid"))),
         .runnable = state.starts_with('R'),
         .cpus = ParseCpus(Field(status, "Cpus_allowed_list")),
         .running_seconds = running_nanoseconds / 1e9,
         .waiting_seconds = waiting_nanoseconds / 1e9,
         .preemptions = Number(Field(status, "nonvoluntary_ctxt_switches"))});
  }
  return threads;
}

}  // namespace

std::vector<ProcessState> ReadProcesses(absl::Span<const pid_t> pids) {
  std::vector<ProcessState> processes;
  for (const pid_t pid : pids) {
    const std::string status = Contents(FolderOf(pid) / "status");
    ProcessState process = {
        .id = pid,
        .parent = static_cast<pid_t>(Number(Field(status, "PPid"))),
        .name = Field(status, "Name"),
        .command = Contents(FolderOf(pid) / "cmdline"),
        .threads = ThreadsOf(pid)};
    if (!process.threads.empty()) processes.push_back(std::move(process));
  }
  return processes;
}

bool IsInaccessible(pid_t pid) {
  return !std::ifstream(FolderOf(pid) / "maps") && errno == EACCES;
}

std::vector<std::string> VariablesOf(pid_t pid) {
  return absl::StrSplit(Contents(FolderOf(pid) / "environ"), '\0',
                        absl::SkipEmpty());
}

std::set<fs::path> FilesMappedBy(pid_t pid) {
  std::set<fs::path> files;
  for (const std::string_view line :
       absl::StrSplit(Contents(FolderOf(pid) / "maps"), '\n')) {
    if (const size_t start = line.find('/'); start != std::string_view::npos)
      files.emplace(line.substr(start));
  }
  return files;
}

}  // namespace esmark::internal
