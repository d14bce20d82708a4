#include "report/pages/overview.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/format.h"
#include "report/analysis/speed.h"
#include "report/pages/case_tables.h"
#include "report/text/phrases.h"
#include "report/text/quality.h"
#include "report/text/scope.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

Json Card(std::string_view question, std::string_view answer,
          std::vector<std::string> details) {
  std::erase(details, "");
  return {{"question", question}, {"answer", answer}, {"details", details}};
}

Json SubjectCard(const Result& result) {
  const std::string subject =
      result.subjects.empty() ? "Nothing" : NameOf(result.subjects.front());
  return Card(
      "What ran",
      absl::StrCat(subject, ", ", result.settings.model, " in ",
                   result.settings.precision.name()),
      {DescribeSubject(result),
       result.subjects.size() > 1
           ? "beside " + Counted(result.subjects.size() - 1, "other subject")
           : "",
       DescribeProteinFile(result.settings.fasta)});
}

Json MachineCard(const Result& result) {
  const MachineRecord& machine = result.machine;
  const std::string device =
      result.subjects.empty() ? "" : result.subjects.front().device_name;
  const bool names_device = result.settings.device != "cpu" && !device.empty();
  return Card(
      "On what", names_device ? device : machine.cpu,
      {names_device ? machine.cpu : "",
       absl::StrCat(Counted(machine.cores, "core"), ", host ", machine.host),
       absl::StrFormat("%s, for %.0f s", result.started, result.seconds)});
}

Json SpeedCard(const Result& result) {
  const std::vector<const BenchmarkRecord*> own =
      BenchmarksOfFirstSubject(result);
  if (own.empty()) return Card("How fast", "Not measured", {});
  // A workload of its own says more than a point of a sweep.
  const auto whole = std::ranges::find_if(
      own, [](const auto* each) { return each->sweep.sweep.empty(); });
  const BenchmarkRecord& record = whole == own.end() ? *own.front() : **whole;
  const auto judged = std::ranges::find(
      result.cases, absl::StrCat(kSpeedPrefix, record.id), &CaseRecord::id);
  return Card(
      "How fast", FormatValue(Median(Values(record)), record.unit),
      {absl::StrCat(record.id,
                    own.size() > 1
                        ? absl::StrCat(", and ", own.size() - 1, " more below")
                        : ""),
       FormatCounter(record, "share_of_ceiling", 100,
                     "% of the hardware's ceiling"),
       judged != result.cases.end() ? judged->reason
       : JudgesSpeed(result)        ? ""
                                    : "Speed was not judged"});
}

Json AccuracyCard(const Result& result) {
  constexpr std::string_view kQuestion = "How accurate";
  std::string quality;
  for (const QualityRecord& record : result.quality) {
    if (quality.empty() && IsFirstSubject(result, record.subject))
      quality =
          absl::StrFormat("%.2f%% of fp32's quality", PercentKept(record));
  }
  const CaseRecord* worst = ClosestToLimit(result);
  const std::string where =
      worst == nullptr ? "" : IdWithSubject(result, *worst);
  if (worst != nullptr && worst->status != CaseStatus::kPass)
    return Card(kQuestion,
                worst->failed() ? "Errors over their limits"
                                : "Errors over their limits, but waived",
                {absl::StrCat("The worst is ", where, ": ",
                              DescribeShareOfLimit(*worst)),
                 quality});
  if (const size_t unchecked =
          std::ranges::count_if(result.cases,
                                [](const CaseRecord& record) {
                                  return record.status != CaseStatus::kPass &&
                                         (record.required || record.failed()) &&
                                         !record.id.starts_with(kSpeedPrefix);
                                });
      unchecked > 0)
    return Card(
        kQuestion, "Not established",
        {Counted(unchecked, "case") + " gave no answer to judge", quality});
  if (result.settings.open) {
    const std::vector<const BenchmarkRecord*> own =
        BenchmarksOfFirstSubject(result);
    return Card(
        kQuestion, "Not judged",
        {own.empty() ? "" : DescribeEmbeddingError(*own.front()), quality});
  }
  if (worst == nullptr)
    return Card(kQuestion, quality.empty() ? "No error was measured" : quality,
                {});
  return Card(
      kQuestion, quality.empty() ? "Errors within their limits" : quality,
      {absl::StrCat("The closest to its limit is ", where, ", at ",
                    absl::StrFormat("%.0f%%", 100 * ShareOfLimit(*worst)))});
}

std::string AdviceAfterFailure(const Result& result) {
  std::string causes;
  for (const Finding& finding : result.findings) {
    if (finding.id == "likely-cause")
      absl::StrAppend(&causes, finding.message, " ", finding.advice, " ");
  }
  if (!causes.empty()) return causes + "Mend that, and run again.";
  if (const auto error = std::ranges::find(result.findings, Severity::kError,
                                           &Finding::severity);
      error != result.findings.end())
    return absl::StrCat(error->message, " ", error->advice);
  const auto failure = std::ranges::find_if(result.cases, &CaseRecord::failed);
  if (failure == result.cases.end())
    return "Run esmark verify on this result: its verdict has no failed case.";
  if (failure->id.starts_with(kSpeedPrefix))
    return "Find what made it slower. esmark doctor tells whether the machine "
           "is at fault.";
  return absl::StrCat("Start with ", IdWithSubject(result, *failure), ": ",
                      failure->reason, ".");
}

std::string NextStep(const Result& result) {
  if (result.verdict == Verdict::kPass &&
      std::ranges::any_of(result.cases, &CaseRecord::inconclusive))
    return absl::StrCat("A comparison of speed was inconclusive. Give ",
                        result.settings.gate ? "a longer --gate-time"
                                             : "a baseline of several runs",
                        ", or ask esmark doctor what disturbs this machine.");
  switch (OutcomeOf(result)) {
    case Outcome::kFail:
      return AdviceAfterFailure(result);
    case Outcome::kIncomplete: {
      const auto missed =
          std::ranges::find_if(result.cases, &CaseRecord::missed);
      return missed == result.cases.end()
                 ? "No case passed. Check the selection with --list, and run "
                   "again."
                 : absl::StrCat(
                       "Remove what kept ", missed->id,
                       " from running, and run again: ", missed->reason, ".");
    }
    case Outcome::kMeasured:
      return "For a verdict on accuracy, run esmark qualify. For one on speed, "
             "use bench --gate or qualify --baseline.";
    case Outcome::kPartialPass:
      return "Before you rely on this subject, run esmark qualify, which has "
             "no filter, without waivers.";
    case Outcome::kPass:
      break;
  }
  if (result.command == "bench")
    return "Nothing: no benchmark was found to be slower.";
  if (!result.blind_spots.empty())
    return "Run the same subject in fp32 too, to rule out the faults that this "
           "precision hides.";
  if (result.settings.level == "quick")
    return "Nothing needs mending. For a stronger claim, run esmark qualify "
           "--level standard, which adds larger models.";
  return "Nothing needs mending. Whoever gets this result's folder can check "
         "it with esmark verify.";
}

}  // namespace

Json OverviewOf(const Result& result) {
  const Outcome outcome = OutcomeOf(result);
  return {{"outcome", Name(outcome)},
          {"headline", Headline(result)},
          {"scope", DescribeScope(result)},
          {"counts", outcome == Outcome::kMeasured
                         ? "The timed answers passed their checks. That is no "
                           "qualification, and there is no verdict on speed"
                         : "Cases: " + CountCases(result.cases)},
          {"cards",
           {SubjectCard(result), MachineCard(result), SpeedCard(result),
            AccuracyCard(result)}},
          {"next_step", NextStep(result)},
          {"caveats", Caveats(result)}};
}

}  // namespace esmark::internal::report
