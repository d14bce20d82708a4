#include "report/exports/exports.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/types/span.h"
#include "base/text/csv.h"
#include "base/text/json.h"
#include "base/text/printable.h"
#include "report/analysis/results.h"
#include "report/text/phrases.h"
#include "result/statistics.h"

namespace esmark {
namespace {

struct Figure {
  std::string name;  // The series, and the subject unless it is the first.
  const BenchmarkRecord* record;
  Estimate estimate;
};

std::vector<Figure> FiguresOf(const Result& result) {
  std::vector<Figure> figures;
  for (const BenchmarkRecord& record : result.benchmarks) {
    const Estimate estimate = EstimateMedian(Values(record));
    if (!(estimate.low > 0)) continue;
    figures.push_back(
        {absl::StrCat(
             record.Series(), result.settings.gate ? " in a gate" : "",
             IsOwn(result, record.subject) ? "" : " by " + record.subject),
         &record, estimate});
  }
  return figures;
}

// Its consumers paste it into pages.
std::string InertJson(const Json& json) {
  return absl::StrReplaceAll(DumpJson(json, /*indent=*/1),
                             {{"<", "\\u003c"}, {">", "\\u003e"}}) +
         "\n";
}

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

}  // namespace

std::string RenderCsv(absl::Span<const Result> results) {
  std::set<std::string> columns;
  std::vector<std::map<std::string, double>> medians;
  for (const Result& result : results) {
    medians.emplace_back();
    for (const Figure& figure : FiguresOf(result))
      medians.back()[*columns.insert(figure.name).first] =
          figure.estimate.median;
  }
  std::string text =
      "time,commit,testbed,host,fingerprint,subject,precision,device,verdict";
  for (const std::string& column : columns)
    absl::StrAppend(&text, ",", CsvName(Printable(column)));
  for (size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    absl::StrAppend(&text, "\n",
                    absl::FormatTime("%Y-%m-%d %H:%M:%S %z", StartOf(result),
                                     absl::UTCTimeZone()));
    const std::string subject = absl::StrCat(
        result.subjects.empty() ? "" : result.subjects.front().label,
        result.settings.random_weights ? " with random weights" : "",
        result.settings.open ? " with accuracy not judged" : "");
    for (const std::string& cell :
         {CommitOf(result), result.testbed, result.machine.host,
          result.machine.fingerprint, subject, result.settings.precision.name(),
          result.settings.device, std::string(Name(result.verdict))}) {
      absl::StrAppend(&text, ",", CsvName(Printable(cell)));
    }
    for (const std::string& column : columns)
      absl::StrAppend(
          &text, ",",
          medians[i].contains(column) ? absl::StrCat(medians[i][column]) : "");
  }
  return text + "\n";
}

std::string RenderBencher(const Result& result) {
  Json json = Json::object();
  for (const auto& [name, record, estimate] : FiguresOf(result)) {
    // Its latency is in nanoseconds.
    const bool is_time = record->unit == "s";
    const double scale = is_time ? 1e9 : 1;
    json[Printable(name)][is_time ? "latency" : "throughput"] = {
        {"value", estimate.median * scale},
        {"lower_value", estimate.low * scale},
        {"upper_value", estimate.high * scale}};
  }
  return InertJson(json);
}

std::string RenderGithub(const Result& result) {
  Json json = Json::array();
  for (auto [name, record, estimate] : FiguresOf(result)) {
    const bool inverts = record->better == "lower";
    if (inverts)
      estimate = {1 / estimate.median, 1 / estimate.high, 1 / estimate.low};
    json.push_back(
        {{"name", Printable(name)},
         {"unit", Printable(inverts ? "1/" + record->unit : record->unit)},
         {"value", estimate.median},
         {"range",
          absl::StrFormat("± %.3g", (estimate.high - estimate.low) / 2)},
         {"extra", Printable(absl::StrCat(DescribeSubject(result), ", on ",
                                          result.machine.host))}});
  }
  return InertJson(json);
}

std::string RenderOpenMetrics(absl::Span<const Result> results) {
  Gauges gauges;
  for (const Result& result : results) {
    const int64_t time = absl::ToUnixSeconds(StartOf(result));
    const auto set = [&](const std::string& family, Labels labels,
                         double value) {
      labels.insert(
          {{"host", result.machine.host},
           {"testbed", result.testbed},
           {"command",
            result.command + (result.settings.open ? " --open" : "")},
           {"model", result.settings.model},
           {"precision", result.settings.precision.name()},
           {"device", result.settings.device},
           {"subject",
            result.subjects.empty() ? "" : result.subjects.front().label}});
      gauges.Set(family, labels, time, value);
    };
    set("passed", {}, result.verdict == Verdict::kPass ? 1 : 0);
    set("started_timestamp_seconds", {}, static_cast<double>(time));
    set("failed_cases", {},
        static_cast<double>(
            std::ranges::count_if(result.cases, &CaseRecord::failed)));
    for (const auto& [name, record, estimate] : FiguresOf(result)) {
      set(record->unit == "s" ? "latency_seconds" : "throughput",
          {{"benchmark", name}, {"unit", record->unit}}, estimate.median);
    }
  }
  return gauges.ToText(
      {{"passed", "1 if the verdict was pass, and otherwise 0."},
       {"started_timestamp_seconds", "When the run started."},
       {"failed_cases", "Cases that failed, crashed or timed out."},
       {"latency_seconds", "The median of a benchmark that is a time."},
       {"throughput", "The median of a benchmark that is a rate."}},
      /*with_times=*/results.size() > 1);
}

}  // namespace esmark
