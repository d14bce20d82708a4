#include "report/pages/report.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/json.h"
#include "report/analysis/best_settings.h"
#include "report/pages/case_tables.h"
#include "report/pages/overview.h"
#include "report/pages/page.h"
#include "report/pages/ranking.h"
#include "report/pages/report_charts.h"
#include "report/text/phrases.h"
#include "report/text/quality.h"
#include "report/text/ranking.h"
#include "report/text/scope.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

// Returns a row for each benchmark. Sweeps have tables of their own.
Table SpeedTable(const Result& result) {
  Table table = {{"Workload", "Subject", "Median", "95% interval",
                  "Speed over the first subject's", "Share of the ceiling",
                  "Peak memory", "Notes"}};
  for (const BenchmarkRecord& record : result.benchmarks) {
    if (!record.sweep.sweep.empty()) continue;
    const auto [median, low, high] = EstimateMedian(Values(record));
    std::vector<std::string> notes = DetailsOf(record);
    if (!record.spoiled_by.empty())
      notes.insert(notes.begin(),
                   "Disturbed by " + absl::StrJoin(record.spoiled_by, ", "));
    notes.push_back(DescribeEmbeddingError(record));
    notes.push_back(FormatCounter(record, "peak_device_bytes", 0x1p-20,
                                  " MiB on the device"));
    notes.push_back(
        absl::StrJoin(record.options, ", ", absl::PairFormatter("=")));
    std::erase(notes, "");
    const bool is_reference = IsFirstSubject(result, record.subject) &&
                              !result.settings.gate &&
                              !PeersOf(result, record).empty();
    table.rows.push_back(
        {record.id,
         result.subjects.size() > 1 ? NameWithPrecision(result, record.subject)
                                    : "",
         FormatValue(median, record.unit),
         record.samples.size() > 1 && median > 0
             ? absl::StrFormat("%+.1f%% to %+.1f%%", 100 * (low / median - 1),
                               100 * (high / median - 1))
             : "",
         is_reference ? "1x" : DescribeRelativeSpeed(result, record),
         FormatCounter(record, "share_of_ceiling", 100, "%"),
         FormatCounter(record, "peak_memory_bytes", 0x1p-20, " MiB"),
         absl::StrJoin(notes, "; ")});
  }
  return table.WithoutEmptyColumns();
}

// Returns what the machine did during each benchmark.
Table ConditionsTable(const Result& result) {
  Table table = {{"Workload", "Subject", "Rounds", "Ceiling", "Time throttled",
                  "Time stolen", "Context switches"}};
  for (const BenchmarkRecord& record : result.benchmarks) {
    table.rows.push_back(
        {record.id, NameWithPrecision(result, record.subject),
         absl::StrCat(record.samples.size()),
         FormatCounter(record, "ceiling_gflops", 1, " Gop/s"),
         FormatCounter(record, "throttled_share", 100, "%"),
         FormatCounter(record, "steal_share", 100, "%"),
         FormatCounter(record, "context_switches_per_second", 1, "/s")});
  }
  return table.WithoutEmptyColumns();
}

Json AccuracyView(const Result& result) {
  Json view = Json::array();
  for (const PredictionRecord& record : result.predictions)
    view.push_back({{"text", DescribePredictions(result, record)},
                    {"table", TableView({})}});
  for (const QualityRecord& quality : result.quality)
    view.push_back({{"text", DescribeShareKept(result, quality)},
                    {"table", TableView(QualityTable(quality))}});
  return view;
}

Table Facts(const Result& result) {
  const MachineRecord& machine = result.machine;
  Table facts = {{"Item", "Value"}};
  const auto add = [&](std::string_view name, std::string_view text) {
    if (!text.empty())
      facts.rows.push_back({std::string(name), std::string(text)});
  };
  const auto join = [](const Labels& labels) {
    return absl::StrJoin(labels, "; ", absl::PairFormatter(": "));
  };
  add("Host", machine.host);
  add("Hardware",
      absl::StrFormat("%s; %d cores, %d hardware threads, %d usable; %.0f GiB; "
                      "fingerprint %s",
                      machine.cpu, machine.cores, machine.hardware_threads,
                      machine.usable_threads,
                      static_cast<double>(machine.memory_bytes) * 0x1p-30,
                      machine.fingerprint));
  for (const GpuRecord& gpu : result.gpus) add("GPU", DescribeGpu(gpu));
  for (const DeviceCeiling& ceiling : result.device_ceilings)
    add("Device ceiling", DescribeCeiling(ceiling));
  add("Energy", DescribeEnergy(result));
  add("Software", join(result.software));
  for (const SubjectRecord& subject : result.subjects) {
    Labels all = subject.notes;
    all.insert(subject.software.begin(), subject.software.end());
    if (!subject.version.empty()) all["version"] = subject.version;
    if (!subject.device_name.empty()) all["device"] = subject.device_name;
    if (ProgramOf(subject) != subject.label)
      all["program"] = ProgramOf(subject);
    add(subject.label, join(all));
  }
  for (const ModelRecord& model : result.models) {
    add(model.name,
        absl::StrCat("weights ", model.weights_sha256,
                     model.adapter_sha256.empty()
                         ? ""
                         : ", merged with the adapter " + model.adapter_sha256,
                     "; truth from the ", model.truth));
  }
  add("Proteins", DescribeProteinFile(result.settings.fasta));
  add("esmark commit", result.esmark_commit);
  add("Suite", result.edition == 0 ? result.suite
                                   : absl::StrCat("edition ", result.edition,
                                                  ", ", result.suite));
  add("Commit", result.commit);
  add("Baseline", result.baseline.source);
  add("Testbed", result.testbed);
  return facts;
}

}  // namespace

std::string RenderHtml(const Result& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings)
    findings.push_back({{"severity", Name(finding.severity)},
                        {"message", finding.message},
                        {"advice", finding.advice}});
  Json error_maps = Json::array();
  for (const ErrorMap& map : result.error_maps)
    error_maps.push_back({{"model", map.model}, {"chart", ErrorMapChart(map)}});
  return RenderPage(
      "report.html",
      {{"title", absl::StrCat(Headline(result), ": esmark ", result.command,
                              " on ", result.machine.host)},
       {"overview", OverviewOf(result)},
       {"findings", std::move(findings)},
       {"error_maps", std::move(error_maps)},
       {"cases", CasesView(result)},
       {"rankings", HasOwnRanking(result) ? RankingsView(Rank({&result, 1}))
                                          : Json::array()},
       {"speed", TableView(SpeedTable(result))},
       {"best_settings", BestSettings(result)},
       {"sweeps", SweepSections(result)},
       {"accuracy", AccuracyView(result)},
       {"conditions", TableView(ConditionsTable(result))},
       {"topology", TopologyChart(result.machine.topology)},
       {"facts", TableView(Facts(result))}});
}

}  // namespace esmark::internal::report
