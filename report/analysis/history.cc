#include "report/analysis/history.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "report/analysis/comparability.h"
#include "report/analysis/speed.h"

namespace esmark::internal::report {
namespace {

using History = std::map<std::string, Series>;

void Add(History& history, const std::string& name, const Series& empty,
         const std::string& line, const Line::Point& point) {
  if (std::isfinite(point.estimate.median))
    history.try_emplace(name, empty)
        .first->second.lines[line]
        .points.push_back(point);
}

void AddSpeeds(const Result& result, size_t run, History& history) {
  const std::string line = LineOf(result);
  for (const BenchmarkRecord* ours : BenchmarksOfFirstSubject(result)) {
    if (const Estimate speed = EstimateMedian(Values(*ours));
        speed.median > 0) {
      Add(history, ours->Series(),
          {Series::Kind::kSpeed, ours->unit, ours->better == "lower"}, line,
          {run, speed, !ours->spoiled_by.empty()});
    }
    for (const BenchmarkRecord* theirs : PeersOf(result, *ours)) {
      const Estimate ratio =
          EstimateMedian(Values(PairedSpeedups(*ours, *theirs)));
      const std::string peer = result.settings.gate
                                   ? "the gate's other build"
                                   : NameOf(result, theirs->subject);
      const NumberFormat& precision = PrecisionOf(result, theirs->subject);
      if (ratio.median > 0)
        Add(history,
            absl::StrCat(ours->Series(), " against ", peer,
                         precision == result.settings.precision
                             ? ""
                             : " in " + precision.name()),
            {Series::Kind::kRatio, "x"},
            LineOf(result, /*with_hardware=*/false), {run, ratio});
    }
  }
}

void AddErrors(const Result& result, size_t run, History& history) {
  std::map<std::string, double> worst;
  for (const CaseRecord& record : result.cases) {
    if (!IsFirstSubject(result, record.subject) ||
        record.id.starts_with(kSpeedPrefix))
      continue;
    for (const Check& check : record.checks) {
      // A count that must be zero has no budget to use up.
      if (!(check.limit > 0)) continue;
      double& share = worst[record.id.substr(0, record.id.find('/'))];
      share = std::max(share, std::min(ShareOfLimit(check), 1e9));
    }
  }
  const std::string line = LineOf(result);
  for (const auto& [theme, share] : worst)
    Add(history, theme, {Series::Kind::kError, "of the budget", true}, line,
        {run, {share, share, share}});
}

}  // namespace

std::vector<std::string> PartsOfLine(const Result& result, bool with_hardware) {
  Labels setup = SetupOf(result);
  const auto take = [&](const std::string& name) {
    const auto entry = setup.extract(name);
    return entry ? entry.mapped() : "";
  };
  const std::string program = take("subject");
  const std::string name =
      result.subjects.empty() ? "no subject" : NameOf(result.subjects.front());
  std::vector<std::string> parts = {
      program == name || program.empty()
          ? name
          : absl::StrCat(name, " (", program, ")"),
      absl::StrCat(take("precision"), " on ", take("device"))};
  // The number of threads follows from the hardware.
  if (const std::string threads = take("threads");
      with_hardware && !threads.empty())
    parts.push_back(threads + (threads == "1" ? " thread" : " threads"));
  for (const auto& [setting, value] : setup) {
    // A series is named after its model, and the fast backend is the default.
    if (setting != "model" && value != "fast")
      parts.push_back(absl::StrCat(setting, " ", value));
  }
  if (!result.testbed.empty()) parts.push_back(result.testbed);
  if (with_hardware) {
    const Labels hardware = HardwareOf(result);
    const auto device = hardware.find("device_name");
    parts.push_back(
        absl::StrCat(device != hardware.end() ? device->second + " with " : "",
                     result.machine.cpu, " [",
                     result.machine.fingerprint.substr(0, 16), "]"));
  }
  return parts;
}

std::string LineOf(const Result& result, bool with_hardware) {
  return absl::StrJoin(PartsOfLine(result, with_hardware), ", ");
}

History MakeHistory(absl::Span<const Result> results, double threshold) {
  History history;
  for (size_t run = 0; run < results.size(); ++run) {
    AddSpeeds(results[run], run, history);
    AddErrors(results[run], run, history);
  }
  std::vector<std::pair<Line*, double>> timed;
  for (auto& [name, series] : history) {
    if (series.kind == Series::Kind::kError) continue;
    for (auto& [label, line] : series.lines)
      timed.emplace_back(&line, series.lower_is_better ? -1 : 1);
  }
  for (const auto& [line, sign] : timed) {
    std::vector<double> levels;
    levels.reserve(line->points.size());
    for (const Line::Point& point : line->points)
      levels.push_back(sign * std::log(point.estimate.median));
    line->shifts =
        FindShifts(levels, {threshold, static_cast<int>(timed.size())});
  }
  return history;
}

}  // namespace esmark::internal::report
