#include "perf/worker_group.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/process/spawn.h"
#include "base/threads/concurrently.h"
#include "hw/machine.h"
#include "subject/devices.h"

namespace esmark::internal::perf {

Launch Deployed(Launch launch, const Deployment& deployment) {
  if (deployment.threads > 0) launch.threads = deployment.threads;
  launch.options.insert(deployment.options.begin(), deployment.options.end());
  std::ranges::copy(deployment.variables,
                    std::back_inserter(launch.program.variables));
  return launch;
}

absl::Status WorkerGroup::Start(const Launch& launch,
                                const Deployment& deployment) {
  engines_.clear();
  for (const CpuSet& cpus : deployment.engines) {
    // Stop before memory runs out, or the kernel would kill some process.
    if (!engines_.empty() &&
        first().PeakMemoryBytes().value_or(0) >
            AvailableMemoryBytes().value_or(INT64_MAX) / 2) {
      const size_t started = std::exchange(engines_, {}).size();
      return absl::ResourceExhaustedError(
          absl::StrCat("out of memory after ", started, " of ",
                       deployment.engines.size(), " engines"));
    }
    Launch own = launch;
    own.cpus = cpus;
    if (deployment.own_devices)
      own.device = DeviceAt(launch.device, static_cast<int>(engines_.size()));
    ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Subject> engine,
                          Subject::Start(std::move(own)));
    engines_.push_back(std::move(engine));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Outputs>> WorkerGroup::Embed(
    absl::Span<const TokenIds> sequences, absl::Span<const std::string> texts) {
  std::vector<Outputs> outputs(sequences.size());
  const auto run = [&](size_t i) -> absl::Status {
    const size_t start = i * sequences.size() / engines_.size();
    const size_t count = (i + 1) * sequences.size() / engines_.size() - start;
    ABSL_ASSIGN_OR_RETURN(
        std::vector<Outputs> own,
        texts.empty()
            ? engines_[i]->Run(sequences.subspan(start, count), {Output::kMean})
            : engines_[i]->RunTexts(texts.subspan(start, count),
                                    {Output::kMean}));
    std::ranges::move(own, outputs.begin() + static_cast<ptrdiff_t>(start));
    return absl::OkStatus();
  };
  ABSL_RETURN_IF_ERROR(
      engines_.size() == 1 ? run(0) : RunConcurrently(engines_.size(), run));
  double first_request = HUGE_VAL;
  double last_reply = 0;
  for (const auto& engine : engines_) {
    const double reply = std::chrono::duration<double>(engine->replied_at() -
                                                       first().replied_at())
                             .count();
    first_request = std::min(first_request, reply - engine->seconds());
    last_reply = std::max(last_reply, reply);
  }
  seconds_ = last_reply - first_request;
  return outputs;
}

double WorkerGroup::SkippedOperations() const {
  double operations = 0;
  for (const auto& engine : engines_)
    operations += engine->skipped_operations();
  return operations;
}

std::vector<pid_t> WorkerGroup::Processes() const {
  std::vector<pid_t> pids;
  for (const auto& engine : engines_)
    std::ranges::copy(ProcessTree(engine->pid()), std::back_inserter(pids));
  return pids;
}

double WorkerGroup::PeakMemoryBytes() const {
  double bytes = 0;
  for (const auto& engine : engines_)
    bytes += static_cast<double>(engine->PeakMemoryBytes().value_or(0));
  return bytes;
}

}  // namespace esmark::internal::perf
