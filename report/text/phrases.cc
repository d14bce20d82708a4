#include "report/text/phrases.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/text/format.h"
#include "result/statistics.h"

namespace esmark::internal::report {

namespace {

std::string ThreeDigits(double value) {
  return absl::StrFormat("%.*f",
                         value < 9.995   ? 2
                         : value < 99.95 ? 1
                                         : 0,
                         value);
}

std::string DescribePercentiles(const BenchmarkRecord& record) {
  std::vector<std::string> parts;
  for (const std::string name : {"p50", "p90", "p99"}) {
    if (const auto found = record.counters.find(name + "_seconds");
        found != record.counters.end())
      parts.push_back(name + " " + FormatValue(found->second, "s"));
  }
  return absl::StrJoin(parts, ", ");
}

std::string DescribeWholeFile(const BenchmarkRecord& record) {
  const auto& counters = record.counters;
  if (!counters.contains("proteins_per_second") ||
      !counters.contains("whole_file_seconds"))
    return "";
  return absl::StrCat(
      FormatValue(counters.at("proteins_per_second"), "proteins/s"), "; ",
      RoughDuration(counters.at("whole_file_seconds")), " for the whole file");
}

std::string DescribeBound(const BenchmarkRecord& record) {
  if (record.load_curve.empty()) return "";
  if (std::ranges::any_of(record.load_curve, &LoadPoint::within_bound))
    return record.conditions;
  return absl::StrCat("no rate keeps ", record.conditions,
                      ". Try a --latency-bound well above ",
                      FormatValue(record.load_curve.front().tail_seconds, "s"));
}

}  // namespace

std::string FormatValue(double value, std::string_view unit) {
  if (std::isnan(value)) return "none";
  if (unit == "s")
    return value < 0.9995 ? ThreeDigits(value * 1e3) + " ms"
                          : ThreeDigits(value) + " s";
  constexpr std::array kPrefixes = {"", "k ", "M ", "G ", "T "};
  size_t prefix = 0;
  while (value >= 999.5 && prefix + 1 < kPrefixes.size()) {
    value /= 1000;
    ++prefix;
  }
  return absl::StrCat(ThreeDigits(value), " ", kPrefixes[prefix], unit);
}

std::string DescribeConditions(const Settings& settings) {
  return absl::StrCat(settings.random_weights ? " with random weights" : "",
                      settings.load_options.contains("init_missing")
                          ? " with any missing tensors seeded"
                          : "",
                      settings.open ? " with accuracy not judged" : "");
}

std::string DescribeVerdict(const Result& result) {
  return absl::AsciiStrToUpper(Name(result.verdict)) +
         DescribeConditions(result.settings);
}

std::string DescribeSelection(const Settings& settings) {
  std::vector<std::string> parts;
  if (!settings.filters.empty())
    parts.push_back("only " + absl::StrJoin(settings.filters, " and "));
  if (!settings.exclusions.empty())
    parts.push_back("without " + absl::StrJoin(settings.exclusions, " and "));
  return absl::StrJoin(parts, ", ");
}

std::string CountCases(absl::Span<const CaseRecord> cases) {
  constexpr std::array kWords = {"passed", "failed",  "skipped",
                                 "waived", "crashed", "timed out"};
  std::vector<std::string> counts;
  for (size_t i = 0; i < kWords.size(); ++i) {
    const auto count = std::ranges::count(cases, static_cast<CaseStatus>(i),
                                          &CaseRecord::status);
    if (count > 0 || i < 2)
      counts.push_back(absl::StrCat(count, " ", kWords[i]));
  }
  return absl::StrJoin(counts, ", ");
}

std::string DescribeSubject(const Result& result) {
  std::string text;
  std::string devices = result.settings.device;
  if (!result.subjects.empty()) {
    const SubjectRecord& subject = result.subjects.front();
    if (subject.notes.contains("devices"))
      devices = subject.notes.at("devices");
    text = NameOf(subject);
    if (!subject.name.empty() && subject.name != text)
      absl::StrAppend(&text, ": ", subject.name);
    if (!subject.version.empty()) absl::StrAppend(&text, " ", subject.version);
    std::vector<std::string_view> notes;
    for (const char* name : {"backend", "isa"}) {
      if (subject.notes.contains(name)) notes.push_back(subject.notes.at(name));
    }
    // A low precision names a budget, within which the arithmetic may be finer.
    if (result.settings.precision != Precision::kFp32 &&
        subject.notes.contains("arithmetic"))
      notes.push_back(subject.notes.at("arithmetic"));
    if (!notes.empty())
      absl::StrAppend(&text, " (", absl::StrJoin(notes, ", "), ")");
    text += ", ";
  }
  const Settings& settings = result.settings;
  return absl::StrCat(text, settings.precision.name(), " on ", devices, ", ",
                      Counted(settings.threads, "thread"),
                      settings.random_weights ? ", random weights" : "",
                      settings.open ? ", accuracy not judged" : "");
}

std::string DescribeCeiling(const DeviceCeiling& ceiling) {
  return absl::StrCat("matmul ", FormatValue(ceiling.matmul_operations, "op/s"),
                      " in ", ceiling.precision.name(), "; memory ",
                      FormatValue(ceiling.memory_bytes_moved, "bytes/s"),
                      "; from the host ",
                      FormatValue(ceiling.host_to_device_bytes, "bytes/s"));
}

std::string DescribeGpu(const GpuRecord& gpu) {
  const auto counter = [&](const char* name) {
    return gpu.counters.contains(name)
               ? absl::StrFormat("%.0f", gpu.counters.at(name))
               : "?";
  };
  std::string text = absl::StrCat(
      gpu.device, ", ", gpu.name, ": up to ", counter("highest_clock_mhz"),
      " of ", counter("max_clock_mhz"), " MHz, ", counter("highest_watts"),
      " of ", counter("power_limit_watts"), " W, ", counter("highest_celsius"),
      " °C; ");
  absl::StrAppend(
      &text,
      gpu.counters.contains("uncorrected_ecc_errors")
          ? absl::StrCat("ECC errors: ", counter("corrected_ecc_errors"),
                         " corrected, ", counter("uncorrected_ecc_errors"),
                         " uncorrected")
          : "no ECC",
      "; Xids: ",
      !gpu.xids.empty()  ? absl::StrJoin(gpu.xids, ", ")
      : gpu.reports_xids ? "none"
                         : "not reported");
  if (!gpu.throttle_reasons.empty())
    absl::StrAppend(&text, "; clocks held down by ",
                    absl::StrJoin(gpu.throttle_reasons, ", "));
  if (const std::string others = counter("other_processes");
      others != "0" && others != "?")
    absl::StrAppend(&text, "; other processes: ", others);
  if (!gpu.compute_mode.empty() && gpu.compute_mode != "default")
    absl::StrAppend(&text, "; ", gpu.compute_mode, " mode");
  return text;
}

std::string DescribeEnergy(const Result& result) {
  const EnergyRecord& energy = result.energy;
  const std::string reasons = absl::StrJoin(energy.unreadable, "; ");
  if (energy.domains.empty())
    return reasons.empty() ? "" : "not measured: " + reasons;
  if (std::ranges::none_of(
          result.benchmarks, [](const BenchmarkRecord& record) {
            return record.counters.contains("joules_per_million_tokens");
          }))
    return "not measured: that needs a second of a throughput workload, and "
           "counters that move";
  return absl::StrCat("of ", absl::StrJoin(energy.domains, ", "),
                      ", with their idle power of ",
                      FormatValue(energy.idle_watts, "W"), " included",
                      reasons.empty() ? "" : ". Left out: ", reasons);
}

const Check* TightestCheck(const CaseRecord& record) {
  const auto found = std::ranges::max_element(
      record.checks, {},
      [](const Check& check) { return ShareOfLimit(check); });
  return found == record.checks.end() ? nullptr : &*found;
}

double ShareOfLimit(const CaseRecord& record) {
  const Check* check = TightestCheck(record);
  return check == nullptr ? 0 : ShareOfLimit(*check);
}

const CaseRecord* ClosestToLimit(const Result& result) {
  const CaseRecord* closest = nullptr;
  double largest = 0;
  for (const CaseRecord& record : result.cases) {
    if (record.id.starts_with(kSpeedPrefix) || ShareOfLimit(record) <= largest)
      continue;
    closest = &record;
    largest = ShareOfLimit(record);
  }
  return closest;
}

std::string DescribeCheck(const Check& check) {
  return absl::StrFormat("%s: %.2g, limit %.2g", check.metric, check.value,
                         check.limit);
}

double CounterOf(const BenchmarkRecord& record, const std::string& name) {
  return record.counters.contains(name) ? record.counters.at(name) : NAN;
}

std::string NameWithPrecision(const Result& result, const std::string& label) {
  const std::string name = NameOf(result, label);
  const bool has_one_precision = std::ranges::all_of(
      result.settings.peer_precisions, [&](const NumberFormat& each) {
        return each == result.settings.precision;
      });
  return has_one_precision
             ? name
             : absl::StrCat(name, " in ", PrecisionOf(result, label).name());
}

std::string IdWithSubject(const Result& result, const CaseRecord& record) {
  return result.subjects.size() > 1
             ? absl::StrCat(record.id, " (",
                            NameWithPrecision(result, record.subject), ")")
             : record.id;
}

std::string FormatCounter(const BenchmarkRecord& record,
                          const std::string& name, double scale,
                          std::string_view unit) {
  if (!record.counters.contains(name)) return "";
  return absl::StrFormat("%.0f%s", record.counters.at(name) * scale, unit);
}

std::string DescribeProteinFile(const ProteinFileRecord& file) {
  if (file.empty()) return "";
  return absl::StrCat(file.name, ": ", Counted(file.proteins, "protein"), ", ",
                      file.residues, " residues");
}

std::vector<std::string> DetailsOf(const BenchmarkRecord& record) {
  std::vector<std::string> details = {DescribeBound(record),
                                      DescribePercentiles(record),
                                      DescribeWholeFile(record)};
  if (const auto joules = record.counters.find("joules_per_million_tokens");
      joules != record.counters.end())
    details.push_back(FormatValue(joules->second, "J for a million tokens"));
  std::erase(details, "");
  return details;
}

std::string DescribeRelativeSpeed(const Result& result,
                                  const BenchmarkRecord& record) {
  // A gate reports its own confidence interval, which is more rigorous.
  if (result.settings.gate || result.subjects.empty()) return "";
  for (const BenchmarkRecord* ours : PeersOf(result, record)) {
    if (!IsFirstSubject(result, ours->subject)) continue;
    const Estimate speedup =
        EstimateMedian(Values(PairedSpeedups(record, *ours)));
    // A search for a peak load has one sample, which may be zero.
    if (!record.load_curve.empty())
      return speedup.median > 0 && std::isfinite(speedup.median)
                 ? absl::StrFormat("%.2fx", speedup.median)
                 : "";
    const int decimals = speedup.median < 0.1 ? 4 : 2;
    const NumberFormat& precision = PrecisionOf(result, record.subject);
    return absl::StrFormat(
        "%.*fx (%.*f to %.*f)%s", decimals, speedup.median, decimals,
        speedup.low, decimals, speedup.high,
        precision == result.settings.precision
            ? ""
            : absl::StrCat(", ", precision.name(), " against ",
                           result.settings.precision.name()));
  }
  return "";
}

}  // namespace esmark::internal::report
