#include "report/pages/report.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/json.h"
#include "report/analysis/best_settings.h"
#include "report/analysis/speed.h"
#include "report/pages/error_map_chart.h"
#include "report/pages/page.h"
#include "report/pages/ranking.h"
#include "report/pages/sweep_charts.h"
#include "report/pages/topology_chart.h"
#include "report/text/load.h"
#include "report/text/phrases.h"
#include "report/text/quality.h"
#include "report/text/ranking.h"
#include "report/text/result_view.h"
#include "result/statistics.h"

namespace esmark {
namespace {

Json BenchmarkView(const Result& result, const BenchmarkRecord& record) {
  const Estimate estimate = EstimateMedian(Values(record));
  return {
      {"id", record.id},
      {"subject", record.subject},
      {"options",
       absl::StrJoin(record.options, ", ", absl::PairFormatter("="))},
      {"median", FormatValue(estimate.median, record.unit)},
      {"low", FormatValue(estimate.low, record.unit)},
      {"high", FormatValue(estimate.high, record.unit)},
      {"rounds", record.samples.size()},
      {"share", FormatCounter(record, "share_of_ceiling", 100, "%")},
      {"ceiling", FormatCounter(record, "ceiling_gflops", 1, " Gop/s")},
      {"memory", FormatCounter(record, "peak_memory_bytes", 0x1p-20, " MiB")},
      {"device_memory", FormatCounter(record, "peak_device_bytes", 0x1p-20,
                                      " MiB on the device")},
      {"error", DescribeEmbeddingError(record)},
      {"details", DetailsOf(record)},
      {"disturbance",
       record.counters.contains("steal_share")
           ? absl::StrCat(
                 FormatCounter(record, "throttled_share", 100, "% throttled, "),
                 FormatCounter(record, "steal_share", 100, "% stolen, "),
                 FormatCounter(record, "context_switches_per_second", 1,
                               " switches/s"))
           : ""},
      {"spoiled_by", record.spoiled_by},
      {"speedup", DescribeRelativeSpeed(result, record)}};
}

// Pairs of a name and a text.
Json Facts(const Result& result) {
  const MachineRecord& machine = result.machine;
  Json facts = Json::array();
  const auto add = [&](std::string_view name, std::string_view text) {
    if (!text.empty()) facts.push_back({{"name", name}, {"text", text}});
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
  Json view = ResultView(result);
  std::stable_partition(
      view["cases"].begin(), view["cases"].end(),
      [](const Json& each) { return each["problem"].get<bool>(); });
  view["benchmarks"] = view["error_maps"] = Json::array();
  for (const BenchmarkRecord& record : result.benchmarks) {
    view["benchmarks"].push_back(BenchmarkView(result, record));
  }
  for (const ErrorMap& map : result.error_maps)
    view["error_maps"].push_back(ErrorMapChart(map));
  view["quality"] = view["predictions"] = Json::array();
  for (const PredictionRecord& record : result.predictions)
    view["predictions"].push_back(DescribePredictions(result, record));
  for (const QualityRecord& quality : result.quality) {
    view["quality"].push_back({{"share", DescribeShareKept(result, quality)},
                               {"rows", QualityTable(quality).rows}});
  }
  view["rankings"] =
      HasOwnRanking(result) ? RankingsView(Rank({&result, 1})) : Json::array();
  view["loads"] = Json::array();
  for (const BenchmarkRecord& record : result.benchmarks) {
    if (const Table table = LoadTable(record); !table.rows.empty())
      view["loads"].push_back({{"subject", record.subject},
                               {"conditions", record.conditions},
                               {"header", table.header},
                               {"rows", table.rows}});
  }
  view["best_settings"] = BestSettings(result);
  view["sweeps"] = SweepCharts(result);
  view["topology"] = TopologyChart(result.machine.topology);
  view["judges_speed"] = JudgesSpeed(result);
  view["facts"] = Facts(result);
  return RenderPage("report.html", std::move(view));
}

}  // namespace esmark
