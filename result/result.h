// The records of a run: what result.json holds. docs/formats.md describes each
// field.

#ifndef ESMARK_RESULT_RESULT_H_
#define ESMARK_RESULT_RESULT_H_

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "result/accelerator.h"
#include "result/benchmark.h"
#include "result/capability.h"
#include "result/machine.h"
#include "result/number_format.h"
#include "result/quality.h"

namespace esmark {

// Rises only when the meaning of a field changes.
inline constexpr int kResultSchema = 1;

// Rises with each release that changes the cases, workloads or budgets.
inline constexpr int kEdition = 4;

// Before a benchmark's id, these name the cases that judge its answers and its
// speed.
inline constexpr std::string_view kAuditPrefix = "checked/";
inline constexpr std::string_view kSpeedPrefix = "speed/";

struct Check {
  // A value that is not a number never passes.
  bool passed() const { return std::isfinite(value) && value <= limit; }

  std::string metric;
  double value = 0;
  double limit = 0;
};

enum class CaseStatus { kPass, kFail, kSkip, kWaived, kCrash, kTimeout };

struct CaseRecord {
  bool failed() const {
    return status == CaseStatus::kFail || status == CaseStatus::kCrash ||
           status == CaseStatus::kTimeout;
  }
  // Whether it had to run, and did not.
  bool missed() const { return status == CaseStatus::kSkip && required; }

  std::string id;
  std::string subject;
  CaseStatus status = CaseStatus::kSkip;
  bool required = true;  // If so, skipping it leaves the run incomplete.
  std::vector<Check> checks;
  std::string digest;  // Of the subject's output bits.
  std::string reason;  // For any status but a pass.
  double seconds = 0;
};

enum class Severity { kWarning, kError };

struct Finding {
  std::string id;
  Severity severity = Severity::kWarning;
  std::string message;
  std::string advice;
};

struct SubjectRecord {
  bool Supports(Capability capability) const;

  std::string label;
  std::string name;
  std::string version;
  std::vector<std::string> supports;  // As it said, with names unknown to us.
  std::string device_name;
  Labels software;
  Labels notes;
  std::string program;  // "esmark", an adapter's name, or "cmd:LINE".
};

struct ModelRecord {
  std::string name;
  std::string weights_sha256;
  std::string truth;  // "goldens" or "reference".
  int layers = 0;
  int width = 0;
  std::string adapter_sha256;  // If so, the weights are the merged ones.
  std::string problem_type;    // Of a classifier, as transformers names it.
};

// Where a subject left the truth: the worst error of a token in each layer and
// stretch of positions, as a multiple of that layer's budget.
struct ErrorMap {
  std::string model;
  std::vector<int> lengths;  // Of the sequences, which lie end to end.
  int tokens_per_cell = 1;
  std::vector<int> layers;
  std::vector<std::vector<double>> cells;
};

struct Waiver {
  std::string id;
  std::string reason;
  std::string expires;  // YYYY-MM-DD, the last day on which it holds.
};

// The user's own proteins.
struct ProteinFileRecord {
  bool empty() const { return sha256.empty(); }

  std::string name;
  std::string sha256;  // Of the sequences, however the file was saved.
  int64_t proteins = 0;
  int64_t residues = 0;
};

inline constexpr double kDefaultLatencyBound = 1;

struct Settings {
  std::string level;
  // Globs. An id is selected if it matches no exclusion, and any filter. If
  // there are no filters, all are.
  std::vector<std::string> filters;
  std::vector<std::string> exclusions;
  std::string model;
  bool random_weights = false;  // Of all models, whose names then say so.
  NumberFormat precision;
  // Of the subjects after the first: one for each, or one for all. If there is
  // none, they have `precision` too.
  std::vector<NumberFormat> peer_precisions;
  std::string device;
  Labels load_options;  // Such as a device map.
  std::string backend;
  std::string isa;
  int threads = 0;
  uint32_t seed = 0;  // Of the inputs that are fresh in every run.
  int devices = 0;    // How many accelerators are of the kind of `device`.
  double soak_seconds = 0;
  // Speed is judged against the other subjects if this is set, and against the
  // baseline if there is one.
  bool gate = false;
  double threshold = 0;  // The least slowdown that counts, such as 0.05.
  bool strict = false;   // Whether an inconclusive comparison is incomplete.
  // In the CPU's part of a run on all devices: how many of the machine's
  // compute accelerators LibTorch could not see.
  int unseen_accelerators = 0;
  bool open = false;  // Whether errors were measured without being judged.
  ProteinFileRecord fasta;
  bool classifier = false;  // Whether `model` is one, or a regressor.
  double latency_bound = kDefaultLatencyBound;  // In seconds.
};

// The figures that a run must not fall below.
struct Baseline {
  std::string source;
  std::vector<BenchmarkRecord> benchmarks;  // An id is repeated for each run.
};

enum class Verdict { kPass, kFail, kIncomplete };

struct Result {
  int schema = kResultSchema;
  std::string command;
  Verdict verdict = Verdict::kIncomplete;
  std::string started;
  double seconds = 0;
  std::string esmark_commit;
  std::string suite;
  int edition = 0;  // Results of editions 1 to 3 do not say. See EditionOf().
  std::string commit;
  std::string testbed;
  MachineRecord machine;
  Labels software;
  Settings settings;
  std::vector<SubjectRecord> subjects;
  std::vector<ModelRecord> models;
  std::vector<Finding> findings;
  std::vector<CaseRecord> cases;
  std::vector<BenchmarkRecord> benchmarks;
  Baseline baseline;
  std::vector<Waiver> waivers;
  std::vector<ErrorMap> error_maps;
  std::vector<std::string> blind_spots;  // Faults that could not have shown.
  std::vector<DeviceCeiling> device_ceilings;  // For each precision.
  std::vector<GpuRecord> gpus;
  std::vector<QualityRecord> quality;
  EnergyRecord energy;
  std::vector<PredictionRecord> predictions;
};

// What was started for `subject`, as SubjectRecord::program has it.
const std::string& ProgramOf(const SubjectRecord& subject);

// Its label, unless that is a command line, as it was before edition 4.
std::string NameOf(const SubjectRecord& subject);

// The same for the subject of `result` that has `label`.
std::string NameOf(const Result& result, const std::string& label);

// The precision that `subject` was asked for.
const NumberFormat& PrecisionOf(const Result& result, std::string_view subject);

// The name of a model's shape with seeded weights, such as "esm2-3b-random". It
// is in every id, so that no figure can pass for that of the pretrained model.
std::string WithRandomWeights(std::string_view model);
bool HasRandomWeights(std::string_view model);

// Whether the run names an accelerator, or leaves the choice to a device map.
bool MayUseAccelerator(const Settings& settings);

// Such as "cuda" for "CUDA:1".
std::string KindOfDevice(std::string_view device);

// The devices that `subject` says it runs on, if it does.
std::vector<std::string> DevicesOf(const SubjectRecord& subject);

// The value as a share of the limit. Infinite for NaN, or over a limit of zero.
double ShareOfLimit(const Check& check);

// Names the code under test: by the user's label, or else by esmark's commit if
// its own engine ran, or else by the subject's version, which may be empty.
const std::string& CommitOf(const Result& result);

// Whether `subject` is the first, which is the one under test.
bool IsOwn(const Result& result, std::string_view subject);
std::vector<const BenchmarkRecord*> OwnBenchmarks(const Result& result);

// The other subjects' records of the same benchmark.
std::vector<const BenchmarkRecord*> PeersOf(const Result& result,
                                            const BenchmarkRecord& record);

// The names used in result.json.
std::string_view Name(CaseStatus status);
std::string_view Name(Severity severity);
std::string_view Name(Verdict verdict);

}  // namespace esmark

#endif  // ESMARK_RESULT_RESULT_H_
