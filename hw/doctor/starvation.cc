#include "hw/doctor/starvation.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "hw/cpu_list.h"

namespace esmark::internal {
namespace {

constexpr double kWorkingSeconds = 0.2;

constexpr char kAffinityAdvice[] =
    "Something cut their affinity masks. If it was OpenMP, unset "
    "OMP_PROC_BIND, OMP_PLACES and GOMP_CPU_AFFINITY, and set "
    "KMP_AFFINITY=none: "
    "LLVM's runtime 16 and 17 binds every forked child to the first core. "
    "Otherwise widen the mask in each worker, "
    "with os.sched_setaffinity in a DataLoader's worker_init_fn, or drop the "
    "launcher's taskset.";

// The command lines of spawned workers differ only in their pipes' descriptor
// numbers, so they are compared without digits.
std::string WithoutDigits(std::string command) {
  std::erase_if(command, absl::ascii_isdigit);
  return command;
}

double RunningSeconds(const ProcessState& process) {
  double seconds = 0;
  for (const ThreadState& thread : process.threads)
    seconds += thread.running_seconds;
  return seconds;
}

bool AreStarved(size_t workers, const CpuSet& cpus, const CpuSet& allowed) {
  return !cpus.empty() && cpus.size() < std::min(workers, allowed.size());
}

Finding SharedCpus(std::string_view workers, const CpuSet& cpus,
                   const CpuSet& allowed) {
  return {"worker-affinity", Severity::kError,
          absl::StrFormat("%s share %s %s, though they could have %s.", workers,
                          cpus.size() == 1 ? "CPU" : "CPUs", FormatCpus(cpus),
                          FormatCpus(allowed)),
          kAffinityAdvice};
}

double Ratio(size_t threads, size_t cpus) {
  return static_cast<double>(threads) / static_cast<double>(cpus);
}

}  // namespace

void StarvationDetector::Worst::Offer(double ratio, Finding candidate) {
  if (ratio > shortage) *this = {ratio, std::move(candidate)};
}

void StarvationDetector::Sample(absl::Span<const ProcessState> tree,
                                const Allowance& allowance) {
  SampleWorkers(tree, allowance);
  SampleThreads(tree, allowance);
}

void StarvationDetector::SampleWorkers(absl::Span<const ProcessState> tree,
                                       const Allowance& allowance) {
  std::map<Family, std::vector<const ProcessState*>> present;
  for (const ProcessState& process : tree) {
    present[{process.parent, ""}].push_back(&process);
    // Also group by command line. Otherwise an idle helper with a full affinity
    // mask would hide that its sibling workers are starved.
    present[{process.parent, "=" + WithoutDigits(process.command)}].push_back(
        &process);
  }
  // A forked helper has the same command line as the workers, so also group the
  // children that have used substantial CPU time.
  std::map<pid_t, double> busiest;
  for (const ProcessState& process : tree)
    busiest[process.parent] =
        std::max(busiest[process.parent], RunningSeconds(process));
  for (const ProcessState& process : tree) {
    if (busiest[process.parent] > kWorkingSeconds &&
        RunningSeconds(process) > busiest[process.parent] / 10)
      present[{process.parent, "working"}].push_back(&process);
  }
  std::erase_if(families_, [&](const auto& each) {
    return !present.contains(each.first);
  });
  for (const auto& [family, workers] : present) {
    CpuSet cpus;
    std::vector<pid_t> pids;
    for (const ProcessState* worker : workers) {
      pids.push_back(worker->id);
      // A library's idle threads may have started before the mask was cut.
      for (const ThreadState& thread : worker->threads) {
        if (thread.id == worker->id || thread.runnable)
          cpus.insert(thread.cpus.begin(), thread.cpus.end());
      }
    }
    FamilyHistory& history = families_[family];
    history.most_workers = std::max(history.most_workers, workers.size());
    // When many workers were distributed over the cores, the last few to finish
    // may share a core by chance.
    const bool stragglers = workers.size() < history.most_workers &&
                            history.most_workers > allowance.cpus.size() &&
                            workers.size() * 2 <= history.most_workers;
    const bool starved =
        !stragglers && AreStarved(workers.size(), cpus, allowance.cpus);
    history.starved_samples = starved ? history.starved_samples + 1 : 0;
    if (history.starved_samples < kMinConsecutiveSamples) continue;
    pids.resize(std::min<size_t>(pids.size(), 4));
    const std::string who = absl::StrFormat(
        "%d workers of process %d (%s; pids %s%s)", workers.size(),
        family.first, workers.front()->name, absl::StrJoin(pids, ", "),
        pids.size() < workers.size() ? " and more" : "");
    affinity_.Offer(Ratio(workers.size(), cpus.size()),
                    SharedCpus(who, cpus, allowance.cpus));
  }
}

void StarvationDetector::SampleThreads(absl::Span<const ProcessState> tree,
                                       const Allowance& allowance) {
  std::map<pid_t, int> earlier = std::exchange(runnable_samples_, {});
  size_t busy_threads = 0;
  size_t busy_processes = 0;
  for (const ProcessState& process : tree) {
    size_t busy = 0;
    CpuSet cpus;
    for (const ThreadState& thread : process.threads) {
      if (!thread.runnable) continue;
      runnable_samples_[thread.id] = earlier[thread.id] + 1;
      if (runnable_samples_[thread.id] < kMinConsecutiveSamples) continue;
      ++busy;
      cpus.insert(thread.cpus.begin(), thread.cpus.end());
    }
    busy_threads += busy;
    busy_processes += busy > 0 ? 1 : 0;
    if (!AreStarved(busy, cpus, allowance.cpus)) continue;
    affinity_.Offer(
        Ratio(busy, cpus.size()),
        SharedCpus(absl::StrFormat("%d busy threads of process %d (%s)", busy,
                                   process.id, process.name),
                   cpus, allowance.cpus));
  }

  const auto cpus = static_cast<double>(allowance.cpus.size());
  const bool by_quota = allowance.quota > 0 && allowance.quota < cpus;
  const double limit = by_quota ? allowance.quota : cpus;
  // One busy thread is never too many, even under a quota of less than one CPU.
  if (static_cast<double>(busy_threads) <= std::max(limit, 1.0)) return;
  oversubscription_.Offer(
      static_cast<double>(busy_threads) / limit,
      {"oversubscription", Severity::kError,
       absl::StrFormat(
           "%d threads in %d process%s were busy at once, on %s%g CPU%s.",
           busy_threads, busy_processes, busy_processes == 1 ? "" : "es",
           by_quota ? "a quota of " : "", limit, limit == 1 ? "" : "s"),
       absl::StrFormat(
           "Keep processes times threads at %d or below: set OMP_NUM_THREADS "
           "or torch.set_num_threads, or start fewer workers.",
           std::max(1, static_cast<int>(limit)))});
}

std::vector<Finding> StarvationDetector::findings() const {
  std::vector<Finding> findings;
  for (const Worst* worst : {&affinity_, &oversubscription_}) {
    if (worst->shortage > 0) findings.push_back(worst->finding);
  }
  return findings;
}

}  // namespace esmark::internal
