#include "qualify/runner.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "conformance/diagnosis.h"
#include "perf/contest.h"
#include "result/verdict.h"

namespace esmark {

std::string Runner::LogName(size_t subject) {
  return subject == 0 ? "subject.log" : absl::StrCat("peer-", subject, ".log");
}

Launch Runner::LaunchOf(size_t subject, const Model& model) const {
  Launch launch = MakeLaunch(programs_[subject], model, request_.options);
  launch.log = logs_ / LogName(subject);
  launch.precision =
      *ParsePrecision(PrecisionOf(bundle_.result, programs_[subject].label));
  return launch;
}

absl::Status Runner::BadInput(const absl::Status& status) const {
  // Once there are records, losing them would be worse than any exit code.
  if (absl::IsInvalidArgument(status) && bundle_.result.cases.empty())
    return status;
  return absl::OkStatus();
}

void Runner::Add(const CaseRecord& record, const Evidence& evidence) {
  bundle_.result.cases.push_back(record);
  bundle_.AddEvidence(record, evidence);
}

absl::Status Runner::Run(absl::Span<const Step> steps, const Model& model) {
  const size_t cases = std::ranges::count(steps, nullptr, &Step::workload);
  hopeless_ = absl::OkStatus();
  if (cases > 0) {
    ABSL_RETURN_IF_ERROR(RunCases(steps.first(cases), model));
  }
  if (!hopeless_.ok()) {
    Skip(steps.subspan(cases), hopeless_);
  } else if (cases < steps.size()) {
    ABSL_RETURN_IF_ERROR(RunWorkloads(steps.subspan(cases), model));
  }
  return absl::OkStatus();
}

void Runner::Skip(absl::Span<const Step> steps, const absl::Status& cause) {
  for (const Step& step : steps) {
    for (const Program& program : programs_) {
      CaseRecord record = {
          .id = step.CaseId(), .subject = program.label, .required = true};
      RecordError(absl::UnavailableError(cause.message()), record);
      Add(record, {});
    }
  }
}

absl::Status Runner::RunCases(absl::Span<const Step> steps,
                              const Model& model) {
  Session session(LaunchOf(0, model), bundle_.result.settings.seed);
  const absl::StatusOr<Subject*> subject = session.subject();
  ABSL_RETURN_IF_ERROR(BadInput(subject.status()));
  request_.on_under_way();
  if (subject.ok()) bundle_.result.subjects.front() = (*subject)->record();

  Progress progress("conformance", static_cast<int>(steps.size()));
  for (const Step& step : steps) {
    if (subject.ok() && CheckInterrupt().ok()) progress.Step(step.id);
    Evidence evidence;
    const CaseRecord record = RunCase(*step.test, session, evidence);
    Add(record, evidence);
  }
  hopeless_ = session.start_status();
  DiagnoseFailures(model, session.standard());
  return absl::OkStatus();
}

void Runner::DiagnoseFailures(const Model& model, const Standard& standard) {
  Result& result = bundle_.result;
  // A fault is the subject's, so naming it once is enough, and the first model
  // is the quickest to do it with.
  if (!result.error_maps.empty()) return;
  const auto evidence = [&](std::string_view id) {
    return bundle_.EvidenceOf(
        {.id = IdFor(id, model.name), .subject = programs_.front().label});
  };
  Diagnosis diagnosis =
      Diagnose(model, standard, evidence("parity/{model}/hidden"),
               evidence("parity/{model}/layers"));
  std::ranges::move(diagnosis.findings, std::back_inserter(result.findings));
  if (diagnosis.map) result.error_maps.push_back(*std::move(diagnosis.map));
}

absl::Status Runner::RunWorkloads(absl::Span<const Step> steps,
                                  const Model& model) {
  std::vector<Launch> launches;
  launches.reserve(programs_.size());
  for (size_t i = 0; i < programs_.size(); ++i)
    launches.push_back(LaunchOf(i, model));
  const Contest::Options options = {.seed = bundle_.result.settings.seed,
                                    .isa = request_.options.engine.isa,
                                    .search_tunings = request_.search_tunings};
  Progress progress("benchmarks", static_cast<int>(steps.size()));
  for (const Step& step : steps) {
    if (CheckInterrupt().ok()) progress.Step(step.id);
    Contest contest(*step.workload, launches, options);
    for (size_t i = 0; i < launches.size(); ++i) {
      ABSL_RETURN_IF_ERROR(BadInput(contest.status(i)));
    }
    request_.on_under_way();
    for (int round = 0; round < request_.rounds; ++round) {
      contest.RunRound().IgnoreError();  // It is in the outcome.
    }
    const std::vector<Contest::Outcome> outcomes = contest.Finish();

    for (size_t i = 0; i < outcomes.size(); ++i) {
      const Contest::Outcome& outcome = outcomes[i];
      SubjectRecord& known = bundle_.result.subjects[i];
      if (known.name.empty() && !outcome.subject.label.empty())
        known = outcome.subject;
      Add(outcome.audit, outcome.evidence);
      if (outcome.benchmark)
        bundle_.result.benchmarks.push_back(*outcome.benchmark);
    }
  }
  return absl::OkStatus();
}

}  // namespace esmark
