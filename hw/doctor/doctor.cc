#include "hw/doctor/doctor.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "base/process/orphans.h"
#include "base/process/spawn.h"
#include "base/process/system.h"
#include "base/stopwatch.h"
#include "hw/binding.h"
#include "hw/cgroup.h"
#include "hw/disturbance.h"
#include "hw/doctor/findings.h"
#include "hw/doctor/starvation.h"
#include "hw/process.h"
#include "hw/topology.h"

namespace esmark::internal {
namespace {

constexpr absl::Duration kMachineWatch = absl::Milliseconds(400);
constexpr absl::Duration kPause = absl::Milliseconds(80);
constexpr absl::Duration kExitTimeout = absl::Seconds(3);

// Collects findings from repeated samples of a process tree. It keeps
// one finding of each kind from them.
class Watch {
 public:
  // `cpus` are the CPUs that the tree could use.
  explicit Watch(CpuSet cpus) : cpus_(std::move(cpus)) {}

  bool IsOver(absl::Duration duration) const {
    return !CheckInterrupt().ok() ||
           absl::Seconds(clock_.seconds()) >= duration;
  }

  // Takes one sample of `pids`, and returns whether any of them is alive.
  bool Sample(absl::Span<const pid_t> pids) {
    const std::vector<ProcessState> tree = ReadProcesses(pids);
    if (tree.empty()) return false;
    // Use the first process's cgroup, since a descendant's may limit only that
    // one task.
    const CgroupQuery cgroup = {tree.front().id};
    CpuSet cpus = CpusetOf(cgroup);
    std::erase_if(cpus, [&](int cpu) { return !cpus_.contains(cpu); });
    starvation_.Sample(
        tree, {cpus.empty() ? cpus_ : cpus, CpuQuota(cgroup).value_or(0)});
    size_t threads = 0;
    for (const ProcessState& process : tree) threads += process.threads.size();
    // Long lists of memory mappings are slow to read, so each sample checks
    // only one process, in round-robin order.
    CheckOpenMp(tree[samples_++ % tree.size()]);
    examination_.most_processes =
        std::max(examination_.most_processes, tree.size());
    examination_.most_threads = std::max(examination_.most_threads, threads);
    return true;
  }

  // Returns the report. `problem` says what ended the watch early, if anything
  // did.
  DoctorReport Finish(const Disturbance& seen, double own_seconds,
                      std::string problem = "") && {
    std::vector<Finding>& findings = examination_.findings =
        starvation_.findings();
    for (const std::optional<Finding>& finding :
         {runtimes_, binding_, no_access_}) {
      if (finding) findings.push_back(*finding);
    }
    std::ranges::move(FindLoad(seen, own_seconds),
                      std::back_inserter(findings));
    examination_.seconds = clock_.seconds();
    if (!CheckInterrupt().ok()) problem = "was interrupted";
    if (problem.empty() &&
        samples_ < StarvationDetector::kMinConsecutiveSamples)
      problem = "ended too soon to be judged";
    examination_.complete = problem.empty();
    if (!examination_.complete)
      findings.push_back(
          {"cut-short", Severity::kWarning,
           absl::StrCat("The program ", problem, "."),
           "Watch it while it does its work, for half a second at least."});
    return std::move(examination_);
  }

 private:
  void CheckOpenMp(const ProcessState& process) {
    const std::string who =
        absl::StrFormat("Process %d (%s)", process.id, process.name);
    if (IsInaccessible(process.id))
      no_access_ = {
          "no-access", Severity::kWarning,
          who + " does not let this user see its libraries or its variables.",
          "Run the doctor as its owner, to have its OpenMP checked too."};
    if (!runtimes_)
      runtimes_ = FindSeveralRuntimes(FilesMappedBy(process.id), who);
    if (!binding_)
      binding_ = FindBindingVariables(VariablesOf(process.id), who);
  }

  const CpuSet cpus_;
  const Stopwatch clock_;
  StarvationDetector starvation_;
  std::optional<Finding> runtimes_;
  std::optional<Finding> binding_;
  std::optional<Finding> no_access_;
  size_t samples_ = 0;
  DoctorReport examination_;
};

absl::Status CheckCanWatch() {
  return ReadProcesses({getpid()}).empty()
             ? absl::UnimplementedError(
                   "watching processes needs Linux's /proc")
             : absl::OkStatus();
}

// Returns `root` and its descendants, except for this process and any children
// that it inherited from a shell.
std::vector<pid_t> TreeToWatch(pid_t root) {
  std::vector<pid_t> pids = ProcessTree(root);
  std::erase_if(pids, [](pid_t pid) {
    return pid == getpid() || absl::c_linear_search(InheritedChildren(), pid);
  });
  return pids;
}

// Returns the CPU time of this process and of the children that it has reaped.
double UsedSeconds() {
  absl::Duration used;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage = {};
    getrusage(who, &usage);
    used += absl::DurationFromTimeval(usage.ru_utime) +
            absl::DurationFromTimeval(usage.ru_stime);
  }
  return absl::ToDoubleSeconds(used);
}

// Returns how `child` exited, or nullopt if it is still running. Also reaps any
// orphans that have exited.
std::optional<siginfo_t> ExitOf(pid_t child) {
  for (;;) {
    siginfo_t exit = {};
    if (waitid(P_ALL, 0, &exit, WEXITED | WNOHANG) != 0 || exit.si_pid == 0)
      return std::nullopt;
    if (exit.si_pid == child) return exit;
  }
}

void Stop(pid_t child) {
  kill(child, SIGTERM);
  const absl::Time deadline = absl::Now() + kExitTimeout;
  while (!ExitOf(child) && absl::Now() < deadline) absl::SleepFor(kPause);
  KillOrphans();
}

std::optional<Finding> FindTooManyThreads() {
  const MachineRecord machine = ReadThisMachine();
  const Topology& topology = machine.topology;
  auto cpus = static_cast<double>(topology.AllowedCpus().size());
  if (topology.quota > 0)
    cpus = std::clamp(topology.quota, 1.0, std::max(cpus, 1.0));
  for (const char* name :
       {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    if (int threads = 0;
        absl::SimpleAtoi(absl::NullSafeStringView(std::getenv(name)),
                         &threads) &&
        threads > cpus) {
      return Finding{
          "oversubscription", Severity::kWarning,
          absl::StrFormat("%s is %d, but only %g CPUs can be used.", name,
                          threads, cpus),
          absl::StrFormat("Set it to %d. esmark's own engine ignores it.",
                          machine.usable_threads)};
    }
  }
  return std::nullopt;
}

}  // namespace

DoctorReport ExamineMachine() {
  const Stopwatch clock;
  const Disturbance before = Disturbance::Read();
  absl::SleepFor(kMachineWatch);
  Disturbance seen;
  seen.Add(before, Disturbance::Read());
  DoctorReport doctor_report = {
      .findings = FindLoad(seen, seen.running_seconds),
      .seconds = clock.seconds()};
  for (const std::optional<Finding>& finding :
       {FindBindingVariables(OwnVariables(), "The environment"),
        FindTooManyThreads()}) {
    if (finding) doctor_report.findings.push_back(*finding);
  }
  if (!CanBind()) {
    doctor_report.findings.push_back(
        {"cannot-bind", Severity::kWarning,
         "This system cannot bind threads to CPUs.",
         "The check of each core repeats its work unpinned, and the benchmarks "
         "of placement and collapsed affinity are left out."});
  }
  return doctor_report;
}

absl::StatusOr<DoctorReport> ExamineProcess(pid_t pid,
                                            absl::Duration duration) {
  ABSL_RETURN_IF_ERROR(CheckCanWatch());
  if (ReadProcesses({pid}).empty())
    return absl::InvalidArgumentError(
        absl::StrCat("no process ", pid, " is running"));
  CpuSet every_cpu;
  for (Core& core : ReadThisMachine().topology.cores)
    every_cpu.merge(core.cpus);
  Watch watch(every_cpu);
  Disturbance seen;
  const double used_before = UsedSeconds();
  // Measure one short interval at a time, since the tree's processes change.
  for (std::vector<pid_t> pids = TreeToWatch(pid);
       watch.Sample(pids) && !watch.IsOver(duration); pids = TreeToWatch(pid)) {
    const Disturbance before = Disturbance::Read(pids);
    absl::SleepFor(kPause);
    const Disturbance after = Disturbance::Read(pids);
    // If an affinity mask grows, the second reading includes the totals of
    // other CPUs. Skip an interval with such an impossible jump.
    if (after.cpu_seconds - before.cpu_seconds <
        static_cast<double>(every_cpu.size()))
      seen.Add(before, after);
  }
  return std::move(watch).Finish(
      seen, seen.running_seconds + UsedSeconds() - used_before);
}

absl::StatusOr<DoctorReport> ExamineCommand(std::vector<std::string> command,
                                            absl::Duration duration) {
  ABSL_RETURN_IF_ERROR(CheckCanWatch());
  AdoptOrphans();
  Watch watch(ReadThisMachine().topology.AllowedCpus());
  const Disturbance before = Disturbance::Read();
  const double used_before = UsedSeconds();
  ABSL_ASSIGN_OR_RETURN(const pid_t child,
                        Spawn(std::move(command), {.output = STDERR_FILENO}));
  std::optional<siginfo_t> exit;
  while (!(exit = ExitOf(child)) && !watch.IsOver(duration)) {
    watch.Sample(TreeToWatch(getpid()));
    absl::SleepFor(kPause);
  }
  if (!exit) Stop(child);

  Disturbance seen;
  seen.Add(before, Disturbance::Read());
  const std::vector<pid_t> survivors = TreeToWatch(getpid());
  const double unreaped =
      survivors.empty() ? 0 : Disturbance::Read(survivors).running_seconds;
  const bool failed =
      exit && (exit->si_code != CLD_EXITED || exit->si_status != 0);
  return std::move(watch).Finish(seen, UsedSeconds() - used_before + unreaped,
                                 failed ? DescribeExit(*exit) : "");
}

}  // namespace esmark::internal
