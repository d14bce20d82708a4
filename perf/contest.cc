#include "perf/contest.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/interrupt.h"
#include "result/statistics.h"
#include "result/verdict.h"

namespace esmark {

Contest::Contest(const Workload& workload, absl::Span<const Launch> launches,
                 const Options& options)
    : workload_(workload) {
  for (const Launch& launch : launches) {
    Entrant& entrant =
        entrants_.emplace_back(Trial(workload, launch, options.seed));
    if (workload.kind == Workload::Kind::kThroughput &&
        launch.device == "cpu" && !launch.options.contains("device_map") &&
        !launch.options.contains("model_parallel")) {
      // Where the engine has no such arithmetic, there is no share to give.
      entrant.ceiling =
          Ceiling::Create(launch.precision, options.isa, launch.threads)
              .value_or(nullptr);
    }
    entrant.status = CheckInterrupt();
    if (entrant.status.ok())
      entrant.status = entrant.trial.Prepare(options.search_tunings);
  }
}

absl::StatusOr<double> Contest::RunRound() {
  // Each takes its turn at going first.
  for (size_t turn = 0; turn < entrants_.size(); ++turn) {
    Entrant& entrant = entrants_[(rounds_ + turn) % entrants_.size()];
    if (!entrant.status.ok()) continue;
    const double before = entrant.ceiling ? entrant.ceiling->Measure() : 0;
    const absl::StatusOr<Trial::Round> round = entrant.trial.RunRound();
    entrant.status = round.status();
    if (!round.ok()) continue;
    entrant.rounds.push_back(*round);
    // A hiccup can only lower a ceiling, and would flatter the subject.
    if (entrant.ceiling)
      entrant.ceilings.push_back(std::max(before, entrant.ceiling->Measure()));
  }
  ++rounds_;
  ABSL_RETURN_IF_ERROR(entrants_.front().status);
  return entrants_.front().rounds.back().seconds;
}

BenchmarkRecord Contest::Record(const Entrant& entrant) const {
  const Launch& launch = entrant.trial.launch();
  BenchmarkRecord record = {
      .id = IdFor(workload_.id, launch.model.name),
      .version = workload_.version,
      .subject = launch.program.label,
      .unit = std::string(workload_.unit()),
      .better = workload_.higher_is_better() ? "higher" : "lower",
      .counters = entrant.trial.Counters(),
      .options = launch.options};
  std::vector<double> shares;
  for (int i = 0; i < std::ssize(entrant.rounds); ++i) {
    const Trial::Round& round = entrant.rounds[i];
    record.samples.push_back({round.value, i, round.process});
    if (entrant.ceiling)
      shares.push_back(round.operations / round.seconds / entrant.ceilings[i]);
  }
  if (entrant.ceiling) {
    record.counters["share_of_ceiling"] = Median(shares);
    record.counters["ceiling_gflops"] = Median(entrant.ceilings) / 1e9;
  }
  return record;
}

std::vector<Contest::Outcome> Contest::Finish() {
  const Launch& first = entrants_.front().trial.launch();
  const ModelRecord model = RecordOf(first.model);
  Oracle oracle(first.model.folder, Standard(model, first.precision));
  std::vector<Outcome> outcomes;
  for (Entrant& entrant : entrants_) {
    Outcome& outcome = outcomes.emplace_back();
    outcome.subject = entrant.trial.subject();
    outcome.audit = {
        .id = absl::StrCat(kAuditPrefix, IdFor(workload_.id, first.model.name)),
        .subject = entrant.trial.launch().program.label,
        .required = IsRequired(workload_.needs(), outcome.subject)};
    const Standard standard(model, entrant.trial.launch().precision);
    absl::StatusOr<Evidence> evidence =
        entrant.status.ok() ? entrant.trial.Finish(standard, oracle)
                            : entrant.status;

    if (!evidence.ok()) {
      RecordError(evidence.status(), outcome.audit);
      continue;
    }
    outcome.evidence = *std::move(evidence);
    RecordChecks(Audit::Judge(workload_, outcome.evidence, standard),
                 outcome.audit);
    if (!outcome.audit.failed()) outcome.benchmark = Record(entrant);
  }
  return outcomes;
}

}  // namespace esmark
