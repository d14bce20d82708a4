#ifndef ESMARK_QUALIFY_RUNNER_H_
#define ESMARK_QUALIFY_RUNNER_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/terminal/progress.h"
#include "conformance/diagnosis.h"
#include "perf/meters/energy_meter.h"
#include "perf/paired_run.h"
#include "qualify/bundle.h"
#include "qualify/gpu_watch.h"
#include "qualify/plan.h"
#include "qualify/request.h"

namespace esmark::internal::qualify {

// Carries out steps, and adds their records, evidence and findings to a bundle.
class Runner {
 public:
  // `bundle` must already list a subject for each of `programs`. Their standard
  // error goes to LogName() in `logs`. `workloads` is the number of workloads
  // in the whole run, over which a gate divides its false-alarm rate.
  Runner(const RunRequest& request, std::vector<Program> programs,
         std::filesystem::path logs, int workloads, GpuWatch& gpus,
         Bundle& bundle)
      : request_(request),
        programs_(std::move(programs)),
        logs_(std::move(logs)),
        workloads_(workloads),
        gpus_(gpus),
        bundle_(bundle) {}

  static std::string LogName(size_t subject);

  // Runs `steps`, which all use `model`. A subject's failures become records.
  // The only error returned is bad input found when the subjects first start.
  absl::Status Run(absl::Span<const Step> steps, const Model& model);

  // Records that `steps` could not run.
  void Skip(absl::Span<const Step> steps, const absl::Status& cause);

 private:
  Launch LaunchOf(size_t subject, const Model& model) const;
  absl::Status BadInput(const absl::Status& status) const;
  void MarkUnderWay();
  absl::Status RunCases(absl::Span<const Step> steps, const Model& model);
  absl::Status RunCasesOn(size_t index, absl::Span<const Step> steps,
                          const Model& model);
  absl::Status RunWorkloads(absl::Span<const Step> steps, const Model& model);
  absl::StatusOr<std::vector<perf::PairedRun::Outcome>> TimeTogether(
      absl::Span<const Step> steps, const Model& model, Progress& progress);
  void MeasureDeviceCeilings();
  void RunRounds(perf::PairedRun& run, Progress& progress) const;
  Progress StartProgress(std::string_view stage, size_t steps) const;
  void AddDiagnosis(conformance::Session& session,
                    const conformance::JudgedCases& judged);
  void Add(const CaseRecord& record, const conformance::Evidence& evidence);

  const RunRequest& request_;
  const std::vector<Program> programs_;
  const std::filesystem::path logs_;
  const int workloads_;
  GpuWatch& gpus_;
  Bundle& bundle_;
  std::unique_ptr<perf::EnergyMeter> energy_;  // Created at the first workload.
  bool under_way_ = false;
  bool diagnosed_ = false;
  bool explained_failure_ = false;
  bool measured_device_ = false;
  // The error with which the first subject failed to start. If it is set, the
  // model's remaining steps are skipped.
  absl::Status start_failure_;
};

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_RUNNER_H_
