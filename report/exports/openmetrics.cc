#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text/printable.h"
#include "report/analysis/results.h"
#include "report/exports/exports.h"
#include "report/exports/figures.h"
#include "report/text/phrases.h"
#include "report/text/scope.h"

namespace esmark::internal::report {
namespace {

// Families of gauges. The format wants the samples of each family, and of each
// set of labels, together and in order.
class Gauges {
 public:
  void Set(const std::string& family, const Labels& labels, int64_t time,
           double value) {
    const auto format = [](std::string* out, const auto& label) {
      absl::StrAppend(out, label.first, "=\"",
                      absl::StrReplaceAll(Printable(label.second),
                                          {{"\\", "\\\\"}, {"\"", "\\\""}}),
                      "\"");
    };
    if (std::isfinite(value))
      families_[family][absl::StrJoin(labels, ",", format)][time] = value;
  }

  std::string ToText(const Labels& help, bool with_times) const {
    std::string text;
    for (const auto& [family, series] : families_) {
      absl::StrAppend(&text, "# HELP esmark_", family, " ", help.at(family),
                      "\n# TYPE esmark_", family, " gauge\n");
      for (const auto& [labels, samples] : series) {
        for (const auto& [time, value] : samples)
          absl::StrAppendFormat(&text, "esmark_%s{%s} %.12g%s\n", family,
                                labels, value,
                                with_times ? absl::StrCat(" ", time) : "");
      }
    }
    return text + "# EOF\n";
  }

 private:
  std::map<std::string, std::map<std::string, std::map<int64_t, double>>>
      families_;
};

void AddGauges(const Result& result, Gauges& gauges) {
  const int64_t time = absl::ToUnixSeconds(StartOf(result));
  const Settings& settings = result.settings;
  const Labels common = {
      {"host", result.machine.host},
      {"testbed", result.testbed},
      {"command", result.command + (settings.open ? " --open" : "")},
      {"model", settings.model},
      {"precision", settings.precision.name()},
      {"device", settings.device},
      {"subject",
       result.subjects.empty() ? "" : result.subjects.front().label}};

  // A filtered pass must not replace a whole run's failure in its series.
  Labels run = common;
  if (const std::string selection = DescribeSelection(settings);
      !selection.empty())
    run["selection"] = selection;
  const auto count = [&](const std::string& family, size_t value) {
    gauges.Set(family, run, time, static_cast<double>(value));
  };
  const auto cases = [&](CaseStatus status) {
    return std::ranges::count(result.cases, status, &CaseRecord::status);
  };
  count("passed", result.verdict == Verdict::kPass ? 1 : 0);
  count("passed_cases", cases(CaseStatus::kPass));
  count("failed_cases",
        std::ranges::count_if(result.cases, &CaseRecord::failed));
  count("skipped_cases", cases(CaseStatus::kSkip));
  count("waived_cases", cases(CaseStatus::kWaived));
  count("blind_spots", result.blind_spots.size());
  gauges.Set("started_timestamp_seconds", run, time, static_cast<double>(time));
  run.insert({{"outcome", std::string(Name(OutcomeOf(result)))},
              {"level", settings.level}});
  count("run", 1);

  for (const auto& [name, record, estimate] : FiguresOf(result)) {
    Labels labels = common;
    labels.insert({{"benchmark", name}, {"unit", record->unit}});
    gauges.Set(record->unit == "s" ? "latency_seconds" : "throughput", labels,
               time, estimate.median);
    gauges.Set("disturbed", labels, time, record->spoiled_by.empty() ? 0 : 1);
  }
}

}  // namespace

std::string RenderOpenMetrics(absl::Span<const Result> results) {
  Gauges gauges;
  for (const Result& result : results) AddGauges(result, gauges);
  return gauges.ToText(
      {{"passed", "1 if the verdict was pass, and otherwise 0."},
       {"run", "Always 1. Its labels say what the verdict covers."},
       {"started_timestamp_seconds", "When the run started."},
       {"passed_cases", "Cases that passed."},
       {"failed_cases", "Cases that failed, crashed or timed out."},
       {"skipped_cases", "Selected cases that did not run."},
       {"waived_cases", "Cases that failed, and had a waiver."},
       {"blind_spots", "Known faults that this precision might have hidden."},
       {"latency_seconds", "The median of a benchmark that is a time."},
       {"throughput", "The median of a benchmark that is a rate."},
       {"disturbed", "1 if the machine was disturbed during a benchmark."}},
      /*with_times=*/results.size() > 1);
}

}  // namespace esmark::internal::report
