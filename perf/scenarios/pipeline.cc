// Measures residues per second through loader processes that feed the subject.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/stopwatch.h"
#include "conformance/corpus.h"
#include "perf/contention/loader_pool.h"
#include "perf/scenario.h"
#include "perf/scenarios/registry.h"

namespace esmark::internal::perf {
namespace {

constexpr int kMostLoaders = 12;

class PipelineScenario final : public Scenario {
 public:
  PipelineScenario(int loaders, CpuSet cpus)
      : loaders_(loaders), cpus_(std::move(cpus)) {}

  Traits traits() const override { return {.unit = "residues/s"}; }

  absl::Status Prepare(Harness& harness) override {
    ABSL_ASSIGN_OR_RETURN(
        pool_, LoaderPool::Start(harness.esmark, loaders_, cpus_,
                                 harness.proteins, harness.random()));
    return absl::OkStatus();
  }

  absl::StatusOr<Round> RunRound(Harness& harness) override {
    Round round;
    const auto embed = [&](const std::string& protein) {
      return harness.Embed({protein}, round);
    };
    const Stopwatch clock;
    ABSL_ASSIGN_OR_RETURN(const double residues,
                          pool_->Run(harness.launch.model.description.cost,
                                     harness.random(), embed));
    round.seconds = clock.seconds();
    round.value = residues / round.seconds;
    cpus_seen_ = pool_->Cpus().size();
    return round;
  }

  std::vector<pid_t> Helpers() const override { return pool_->Processes(); }

  void Describe(absl::Span<const Round> /*rounds*/,
                BenchmarkRecord& record) const override {
    if (cpus_seen_ > 0)
      record.counters["loader_cpus"] = static_cast<double>(cpus_seen_);
  }

 private:
  const int loaders_;
  const CpuSet cpus_;
  std::unique_ptr<LoaderPool> pool_;
  size_t cpus_seen_ = 0;
};

}  // namespace

std::vector<Workload> PipelineWorkloads(const WorkloadContext& context) {
  const int loaders = std::clamp(context.settings.threads, 2, kMostLoaders);
  const auto on_cpus = [&](const std::string& point, const CpuSet& cpus) {
    return Workload{
        .id = "contention/{model}/pipeline/" + point,
        .new_scenario = ScenarioFactory<PipelineScenario>(loaders, cpus),
        .proteins =
            [](const ModelCost&, int) {
              return conformance::Fragments(64, kPeptideResidues);
            },
        .deployment = {.crowded = true},
        .sweep = {.sweep = "contention/{model}/pipeline",
                  .title = "A worker pipeline, with healthy and collapsed "
                           "affinity, {model}",
                  .point = point,
                  .axis = "Affinity"},
        .first_edition = 3};
  };
  std::vector<Workload> workloads = {on_cpus("healthy", {})};
  // Faulty OpenMP runtimes confine every worker to the first core. The
  // "collapsed" point reproduces that.
  const std::vector<Core>& cores = context.topology.cores;
  const auto first = std::ranges::find_if(
      cores, [](const Core& core) { return !core.allowed.empty(); });
  if (context.topology.binds && first != cores.end())
    workloads.push_back(on_cpus("collapsed", first->allowed));
  return workloads;
}

}  // namespace esmark::internal::perf
