#include "result/result_json.h"

#include <array>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/text/json.h"
#include "base/text/json_integers.h"
#include "result/earlier_releases.h"

namespace esmark::internal {
namespace {

// Reads an enum by name. Unlike NLOHMANN_JSON_SERIALIZE_ENUM, this rejects an
// unknown name.
template <typename Enum>
Enum EnumFromJson(const Json& json, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (json == Name(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  throw Json::other_error::create(501, "unknown value " + DumpJson(json),
                                  &json);
}

// Prepares the numbers in `json` for conversion. In the floating-point fields,
// listed in kFigures, null becomes NaN, because values that are not finite are
// written as null. Every other number must be an integer.
void PrepareNumbers(Json& json, bool holds_figures = false) {
  constexpr std::array kFigures = {"cells",
                                   "counters",
                                   "limit",
                                   "quota",
                                   "requests",
                                   "seconds",
                                   "soak_seconds",
                                   "threshold",
                                   "value",
                                   "matmul_operations",
                                   "memory_bytes_moved",
                                   "host_to_device_bytes",
                                   "accuracy",
                                   "fp32_accuracy",
                                   "perplexity",
                                   "fp32_perplexity",
                                   "embedding_cosine",
                                   "scan_correlation",
                                   "latency_bound",
                                   "rate",
                                   "median_seconds",
                                   "tail_seconds",
                                   "idle_watts",
                                   "largest_change"};
  if (holds_figures && json.is_null())
    json = std::numeric_limits<double>::quiet_NaN();
  if (!holds_figures && json.is_number_float()) KeepOnlyIntegers(json);
  if (!json.is_structured()) return;
  for (auto part = json.begin(); part != json.end(); ++part) {
    PrepareNumbers(
        *part, holds_figures || (json.is_object() &&
                                 absl::c_linear_search(kFigures, part.key())));
  }
}

}  // namespace

// The JSON library finds these by name, in the namespace of their types.
// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)
void to_json(Json& json, CaseStatus status) { json = Name(status); }
void from_json(const Json& json, CaseStatus& status) {
  status = EnumFromJson(json, CaseStatus::kTimeout);
}
void to_json(Json& json, Verdict verdict) { json = Name(verdict); }
void from_json(const Json& json, Verdict& verdict) {
  verdict = EnumFromJson(json, Verdict::kIncomplete);
}
void to_json(Json& json, Severity severity) { json = Name(severity); }
void from_json(const Json& json, Severity& severity) {
  severity =
      json == Name(Severity::kError) ? Severity::kError : Severity::kWarning;
}
void to_json(Json& json, const NumberFormat& format) { json = format.name(); }
void from_json(const Json& json, NumberFormat& format) {
  format = NumberFormat(json.get<std::string>());
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Check, metric, value, limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CaseRecord, id, subject, status,
                                                required, checks, digest,
                                                reason, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, value, round, process)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SweepPoint, sweep, title, point,
                                                curve, ordered, flags, axis)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoadPoint, rate, median_seconds,
                                   tail_seconds, within_bound)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(EnergyRecord, domains,
                                                idle_watts, unreadable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ProteinFileRecord, name, sha256,
                                                proteins, residues)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BenchmarkRecord, id, version,
                                                subject, unit, better, samples,
                                                counters, options, requests,
                                                spoiled_by, conditions, sweep,
                                                load_curve)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Finding, id, severity, message,
                                                advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SubjectRecord, label, name,
                                                version, supports, device_name,
                                                software, notes, program)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ModelRecord, name,
                                                weights_sha256, truth, layers,
                                                width, adapter_sha256,
                                                problem_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ErrorMap, model, lengths,
                                                tokens_per_cell, layers, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DeviceCeiling, precision,
                                                matmul_operations,
                                                memory_bytes_moved,
                                                host_to_device_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(GpuRecord, device, name,
                                                pci_bus, compute_mode, counters,
                                                throttle_reasons, reports_xids,
                                                xids, lost)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QualityRecord, model, subject, masks,
                                   accuracy, fp32_accuracy, perplexity,
                                   fp32_perplexity, embedding_cosine,
                                   scan_correlation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PredictionRecord, model, subject,
                                   predictions, changed, largest_change)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Waiver, id, reason, expires)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Baseline, source, benchmarks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Core, cpus, allowed, package,
                                                node, l3, kind)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cache, level, bytes, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AcceleratorCard, bus, model,
                                                node, computes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Topology, cores, caches,
                                                node_bytes, accelerators, quota,
                                                binds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(MachineRecord, host,
                                                fingerprint, cpu, packages,
                                                cores, hardware_threads,
                                                memory_bytes, usable_threads,
                                                topology)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(
    Settings, level, filters, exclusions, model, random_weights, precision,
    peer_precisions, device, load_options, backend, isa, threads, seed, devices,
    soak_seconds, gate, threshold, strict, unseen_accelerators, open, fasta,
    latency_bound, classifier)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(
    Result, schema, command, verdict, started, seconds, esmark_commit, suite,
    edition, commit, testbed, machine, software, settings, subjects, models,
    findings, cases, benchmarks, baseline, waivers, error_maps, blind_spots,
    device_ceilings, gpus, quality, energy, predictions)

std::string SerializeResult(const Result& result) {
  Json json = result;
  AddEarlierSettings(json["settings"]);
  return DumpJson(json, /*indent=*/1) + "\n";
}

std::string SerializeFindings(const MachineRecord& machine,
                              const std::vector<Finding>& findings) {
  return DumpJson({{"machine", machine}, {"findings", findings}},
                  /*indent=*/1) +
         "\n";
}

absl::StatusOr<Result> ParseResult(std::string_view text) {
  ABSL_ASSIGN_OR_RETURN(Json json, ParseJson(text));
  if (!json.contains("schema") || !json["schema"].is_number_integer()) {
    return absl::InvalidArgumentError("not an esmark result: it has no schema");
  }
  if (json["schema"] > kResultSchema) {
    return absl::InvalidArgumentError(
        absl::StrCat("schema ", DumpJson(json["schema"]),
                     " is newer than this esmark reads; upgrade it"));
  }
  PrepareNumbers(json);
  if (json.contains("settings")) UpgradeSettings(json["settings"]);
  ABSL_ASSIGN_OR_RETURN(Result result, FromJson<Result>(json));
  for (BenchmarkRecord& record : result.benchmarks) {
    if (record.sweep.sweep.empty()) record.sweep = SweepPointFromId(record.id);
  }
  return result;
}

}  // namespace esmark::internal
