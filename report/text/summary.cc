#include "report/text/summary.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "base/text/printable.h"
#include "report/analysis/best_settings.h"
#include "report/analysis/speed.h"
#include "report/text/phrases.h"
#include "report/text/quality.h"
#include "report/text/ranking.h"
#include "report/text/scope.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

constexpr size_t kMaxProblems = 4;
constexpr size_t kMaxFindings = 3;
constexpr size_t kMaxLineBytes = 240;

void AddLine(std::string_view label, std::string_view text, std::string& out) {
  absl::StrAppendFormat(&out, "  %-9s %s\n", label,
                        Printable(ShortenToWords(text, kMaxLineBytes)));
}

void AddTightest(const Result& result, std::string& out) {
  const CaseRecord* closest = ClosestToLimit(result);
  if (closest == nullptr || closest->status != CaseStatus::kPass) return;
  AddLine("",
          absl::StrFormat("closest to its limit: %s, at %.0f%%", closest->id,
                          100 * ShareOfLimit(*closest)),
          out);
}

// Lists the failures, and then the required cases that did not run. Cases with
// the same reason share a line.
void AddProblems(const Result& result, std::string& out) {
  std::vector<std::pair<const CaseRecord*, int>> problems;
  for (const CaseRecord& record : result.cases) {
    if (!record.failed() && !record.missed()) continue;
    const auto same = std::ranges::find_if(problems, [&](const auto& problem) {
      return problem.first->reason == record.reason &&
             problem.first->subject == record.subject;
    });
    if (same == problems.end()) {
      problems.emplace_back(&record, 0);
    } else {
      ++same->second;
    }
  }
  std::ranges::stable_partition(
      problems, [](const auto& problem) { return problem.first->failed(); });
  for (const auto& [record, others] :
       absl::MakeSpan(problems).subspan(0, kMaxProblems)) {
    AddLine(Name(record->status),
            absl::StrCat(
                record->id,
                others > 0 ? absl::StrCat(" and ", others, " more") : "",
                result.subjects.size() > 1 ? " (" + record->subject + ")" : "",
                ": ", record->reason),
            out);
  }
  if (problems.size() > kMaxProblems)
    AddLine("", "and more, in the report", out);
}

// Lists the skipped optional cases and the waivers, which a pass does not
// cover.
void AddExcused(const Result& result, std::string& out) {
  std::set<std::string_view> reasons;
  std::vector<std::string_view> waived;
  for (const CaseRecord& record : result.cases) {
    if (record.status == CaseStatus::kSkip && !record.required &&
        !record.id.starts_with(kSpeedPrefix))
      reasons.insert(record.reason);
    if (record.status == CaseStatus::kWaived) waived.push_back(record.id);
  }
  if (!reasons.empty()) AddLine("optional", absl::StrJoin(reasons, "; "), out);
  if (!waived.empty()) AddLine("waived", absl::StrJoin(waived, ", "), out);
}

void AddFindings(const Result& result, std::string& out) {
  std::vector<Finding> findings = result.findings;
  std::ranges::stable_partition(findings, [](const Finding& each) {
    return each.severity == Severity::kError;
  });
  for (const Finding& finding :
       absl::MakeSpan(findings).subspan(0, kMaxFindings)) {
    AddLine(finding.severity == Severity::kError ? "finding" : "warning",
            finding.message, out);
    if (finding.id == "likely-cause" || finding.id == "fault-within-budget")
      AddLine("", finding.advice, out);
  }
  if (findings.size() > kMaxFindings)
    AddLine("", "and more, in the report", out);
}

void AddQuality(const Result& result, std::string& out) {
  std::string_view label = "quality";
  for (const PredictionRecord& record : result.predictions)
    AddLine(std::exchange(label, ""), DescribePredictions(result, record), out);
  for (const QualityRecord& quality : result.quality) {
    AddLine(std::exchange(label, ""), DescribeShareKept(result, quality), out);
    // With more than two subjects, leave the details to the HTML report.
    if (result.subjects.size() > 2) continue;
    for (const std::vector<std::string>& row : QualityTable(quality).rows)
      AddLine(
          "",
          absl::StrFormat("  %-26s %-8s (fp32: %s)", row[0], row[1], row[2]),
          out);
  }
}

void AddBenchmarks(const Result& result, std::string& out) {
  std::string_view label = "speed";
  int width = 28;
  for (const BenchmarkRecord& record : result.benchmarks)
    width = std::max(width, std::min(60, static_cast<int>(record.id.size())));
  for (const BenchmarkRecord& record : result.benchmarks) {
    // Level full has dozens of sweep points, so leave them to the HTML report.
    if (result.command == "qualify" && !record.sweep.sweep.empty()) continue;
    const std::string value = FormatValue(Median(Values(record)), record.unit);
    const std::string speedup = DescribeRelativeSpeed(result, record);
    std::string line = absl::StrFormat(
        "%-*s %s", width, speedup.empty() ? record.id : "  " + record.subject,
        value);
    if (!speedup.empty()) {
      absl::StrAppend(&line, "; relative speed ", speedup);
    } else if (!result.subjects.empty() &&
               record.subject != result.subjects.front().label) {
      absl::StrAppend(&line, " (", record.subject, ")");
    } else if (record.counters.contains("parallel_efficiency")) {
      absl::StrAppend(&line, ", efficiency ",
                      FormatCounter(record, "parallel_efficiency", 100, "%"));
      if (record.counters.contains("ceiling_efficiency"))
        absl::StrAppend(&line, " (ceiling loop ",
                        FormatCounter(record, "ceiling_efficiency", 100, "%)"));
    } else if (record.counters.contains("share_of_ceiling")) {
      absl::StrAppendFormat(&line, ", %.0f%% of the ceiling",
                            100 * record.counters.at("share_of_ceiling"));
    }
    for (const std::string& detail : DetailsOf(record))
      absl::StrAppend(&line, "; ", detail);
    if (const std::string error = DescribeEmbeddingError(record);
        !error.empty())
      absl::StrAppend(&line, "; ", error);
    if (record.counters.contains("saturating_batch_size"))
      absl::StrAppend(&line, "; the device saturates here");
    if (!record.spoiled_by.empty())
      absl::StrAppend(&line, "; disturbed by ",
                      absl::StrJoin(record.spoiled_by, ", "));
    AddLine(std::exchange(label, ""), line, out);
  }
  if (result.command == "qualify" && !JudgesSpeed(result))
    AddLine(label, "speed was not judged, since there is no --baseline", out);
  label = result.settings.gate ? "gate" : "baseline";
  for (const CaseRecord& record : result.cases) {
    if (std::string_view id = record.id; absl::ConsumePrefix(&id, kSpeedPrefix))
      AddLine(std::exchange(label, ""),
              absl::StrFormat("%-*s %s", width, id, record.reason), out);
  }
}

}  // namespace

std::string RenderSummary(const Result& result) {
  const Settings& settings = result.settings;
  std::string out = Printable(
      absl::StrCat(DescribeVerdict(result), ": ", DescribeScope(result),
                   absl::StrFormat(", in %.0f s", result.seconds)));
  out += "\n";
  AddLine("subject", DescribeSubject(result), out);
  AddLine(
      "machine",
      absl::StrCat(result.machine.cpu, ", ", result.machine.cores, " cores"),
      out);
  for (const GpuRecord& gpu : result.gpus)
    AddLine("gpu", DescribeGpu(gpu), out);
  if (!settings.fasta.empty())
    AddLine("proteins", DescribeProteinFile(settings.fasta), out);
  AddLine("cases",
          result.cases.empty()
              ? "none was selected; a filter is a glob over what --list prints"
              : CountCases(result.cases),
          out);
  if (result.verdict == Verdict::kPass) AddTightest(result, out);
  if (result.verdict == Verdict::kIncomplete &&
      std::ranges::count(result.cases, CaseStatus::kPass,
                         &CaseRecord::status) == 0) {
    AddLine("", "a pass needs at least one case that passed", out);
  }
  AddProblems(result, out);
  AddExcused(result, out);
  AddFindings(result, out);
  if (!result.blind_spots.empty()) {
    AddLine("unseen",
            absl::StrCat(result.blind_spots.size(),
                         " known faults might not have shown in ",
                         settings.precision.name(), ": ",
                         absl::StrJoin(result.blind_spots, ", ")),
            out);
  }
  AddQuality(result, out);
  for (const DeviceCeiling& ceiling : result.device_ceilings)
    AddLine("ceiling", DescribeCeiling(ceiling), out);
  AddBenchmarks(result, out);
  if (const std::vector<std::string> best = BestSettings(result); !best.empty())
    AddLine("best", absl::StrJoin(best, "; "), out);
  if (const std::string energy = DescribeEnergy(result); !energy.empty())
    AddLine("energy", energy, out);
  if (HasOwnRanking(result))
    absl::StrAppend(&out, "\n", RankingsAsText(Rank({&result, 1})), "\n");
  return out;
}

}  // namespace esmark::internal::report
