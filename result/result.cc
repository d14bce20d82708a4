#include "result/result.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace esmark::internal {
namespace {

constexpr std::string_view kRandomSuffix = "-random";

}  // namespace

bool SubjectRecord::Supports(Capability capability) const {
  return std::ranges::count(supports, Name(capability)) > 0;
}

const NumberFormat& PrecisionOf(const Result& result,
                                std::string_view subject) {
  const std::vector<NumberFormat>& peers = result.settings.peer_precisions;
  if (IsFirstSubject(result, subject) || peers.empty())
    return result.settings.precision;
  const size_t index =
      std::ranges::find(result.subjects, subject, &SubjectRecord::label) -
      result.subjects.begin();
  return peers[std::min(index, peers.size()) - 1];
}

const std::string& ProgramOf(const SubjectRecord& subject) {
  return subject.program.empty() ? subject.label : subject.program;
}

std::string NameOf(const SubjectRecord& subject) {
  if (!subject.program.empty() || !subject.label.starts_with("cmd:"))
    return subject.label;
  return subject.name.empty() ? "unnamed" : subject.name;
}

std::string NameOf(const Result& result, const std::string& label) {
  const auto subject =
      std::ranges::find(result.subjects, label, &SubjectRecord::label);
  return subject == result.subjects.end() ? label : NameOf(*subject);
}

double ShareOfLimit(const Check& check) {
  if (std::isnan(check.value)) return HUGE_VAL;
  return check.value <= 0 ? 0 : check.value / check.limit;
}

const std::string& CommitOf(const Result& result) {
  if (!result.commit.empty()) return result.commit;
  return result.subjects.empty() ||
                 ProgramOf(result.subjects.front()) == "esmark"
             ? result.esmark_commit
             : result.subjects.front().version;
}

bool IsFirstSubject(const Result& result, std::string_view subject) {
  return result.subjects.empty() || subject == result.subjects.front().label;
}

std::string WithRandomWeights(std::string_view model) {
  return absl::StrCat(model, kRandomSuffix);
}

bool HasRandomWeights(std::string_view model) {
  return model.ends_with(kRandomSuffix);
}

bool MayUseAccelerator(const Settings& settings) {
  return settings.device != "cpu" ||
         settings.load_options.contains("device_map") ||
         settings.load_options.contains("model_parallel");
}

std::string KindOfDevice(std::string_view device) {
  return absl::AsciiStrToLower(device.substr(0, device.find(':')));
}

std::vector<std::string> DevicesOf(const SubjectRecord& subject) {
  if (!subject.notes.contains("devices")) return {};
  return absl::StrSplit(subject.notes.at("devices"), ", ", absl::SkipEmpty());
}

std::vector<const BenchmarkRecord*> BenchmarksOfFirstSubject(
    const Result& result) {
  std::vector<const BenchmarkRecord*> own;
  for (const BenchmarkRecord& record : result.benchmarks) {
    if (IsFirstSubject(result, record.subject)) own.push_back(&record);
  }
  return own;
}

std::vector<const BenchmarkRecord*> PeersOf(const Result& result,
                                            const BenchmarkRecord& record) {
  std::vector<const BenchmarkRecord*> peers;
  for (const BenchmarkRecord& other : result.benchmarks) {
    if (other.id == record.id && other.subject != record.subject)
      peers.push_back(&other);
  }
  return peers;
}

std::string_view Name(CaseStatus status) {
  constexpr std::array kNames = {"pass",   "fail",  "skip",
                                 "waived", "crash", "timeout"};
  return kNames[static_cast<int>(status)];
}

std::string_view Name(Severity severity) {
  return severity == Severity::kError ? "error" : "warning";
}

std::string_view Name(Verdict verdict) {
  constexpr std::array kNames = {"pass", "fail", "incomplete"};
  return kNames[static_cast<int>(verdict)];
}

}  // namespace esmark::internal
