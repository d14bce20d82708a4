// Runs every workload as a Google Benchmark. One iteration is one round.

#include <filesystem>
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/process/environment.h"
#include "base/process/interrupt.h"
#include "benchmark/benchmark.h"
#include "hw/topology.h"
#include "perf/paired_run.h"
#include "perf/scenarios/registry.h"
#include "result/statistics.h"
#include "subject/devices.h"
#include "subject/options.h"

namespace esmark::internal::perf {
namespace {

// Returns whether the workload was timed and checked, or was optional.
bool RunWorkload(benchmark::State& state, const Workload& workload,
                 const Launch& launch, const PairedRun::Options& options) {
  PairedRun run({workload}, {launch}, options);
  for ([[maybe_unused]] const auto iteration : state) {
    state.SetIterationTime(run.RunRound().value_or(0));
  }
  // Some scenarios need more rounds than were asked for.
  while (run.RoundsLeft(/*asked=*/0) > 0) run.RunRound().IgnoreError();
  const PairedRun::Outcome outcome = run.Finish().front();
  if (!outcome.benchmark) {
    state.SkipWithError(outcome.audit.reason);
    return !outcome.audit.failed() && !outcome.audit.required;
  }
  state.counters[outcome.benchmark->unit] = Median(Values(*outcome.benchmark));
  for (const auto& [name, value] : outcome.benchmark->counters)
    state.counters[name] = value;
  return true;
}

absl::StatusOr<Launch> LaunchFor(const SubjectOptions& options,
                                 const std::string& esmark) {
  ABSL_RETURN_IF_ERROR(SelectLibTorchOf(options));
  ABSL_ASSIGN_OR_RETURN(Model model, OpenModelToTest(options));
  ABSL_ASSIGN_OR_RETURN(Program program,
                        FindProgram(options.subject, options, esmark));
  return MakeLaunch(std::move(program), std::move(model), options);
}

int Main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  CLI::App app("esmark's workloads");
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(
      "Example: ./bazelw run //perf:benchmarks -- "
      "--benchmark_filter=throughput");
  SubjectOptions options;
  std::string esmark;
  int rounds = 5;
  AddSubjectFlags(app, options);
  app.add_option("--rounds", rounds, "Timed rounds of each workload (5)")
      ->check(CLI::PositiveNumber);
  app.add_option("--esmark", esmark, "The program that serves the engine")
      ->required();
  CLI11_PARSE(app, argc, argv);
  esmark = std::filesystem::absolute(esmark);
  EnterCallersFolder();
  CatchInterrupts();

  const absl::StatusOr<Launch> launch = LaunchFor(options, esmark);
  if (!launch.ok()) {
    std::cerr << launch.status().message() << "\n";
    return EXIT_FAILURE;
  }
  bool sound = true;
  const PairedRun::Options timing = {.seed = std::random_device()(),
                                     .isa = options.engine.isa,
                                     .esmark = esmark};
  const Topology topology = ReadThisMachine().topology;
  const Settings settings = {.device = launch->device,
                             .threads = launch->threads,
                             .devices = CountDevicesLike(options.engine)};
  const std::vector<Workload> workloads = AllWorkloads({topology, settings});
  for (const Workload& workload : workloads) {
    benchmark::RegisterBenchmark(
        conformance::IdFor(workload.id, launch->model.name),
        [&](benchmark::State& state) {
          sound &= RunWorkload(state, workload, *launch, timing);
        })
        ->UseManualTime()
        ->Iterations(rounds)
        ->Unit(benchmark::kMillisecond);
  }
  // Google Benchmark's own main() would exit with 0 after an error, or when
  // nothing ran.
  return benchmark::RunSpecifiedBenchmarks() > 0 && sound ? EXIT_SUCCESS
                                                          : EXIT_FAILURE;
}

}  // namespace
}  // namespace esmark::internal::perf

int main(int argc, char** argv) {
  return esmark::internal::perf::Main(argc, argv);
}
