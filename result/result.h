// The records of a run, as stored in result.json. Result, near the end, is the
// root. docs/formats.md describes each field. A subject is a system under test,
// and a case is one test of correctness; see docs/terms.md.

#ifndef ESMARK_RESULT_RESULT_H_
#define ESMARK_RESULT_RESULT_H_

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "result/accelerator.h"
#include "result/benchmark.h"
#include "result/capability.h"
#include "result/machine.h"
#include "result/number_format.h"
#include "result/quality.h"

namespace esmark::internal {

// The version of the file format. It is incremented only when the meaning of a
// field changes.
inline constexpr int kResultSchema = 1;

// The version of the suite. It is incremented in each release that changes the
// cases, workloads or budgets (error tolerances).
inline constexpr int kEdition = 4;

// Prefixed to a benchmark's id, these give the ids of the cases that check its
// outputs and its speed.
inline constexpr std::string_view kAuditPrefix = "checked/";
inline constexpr std::string_view kSpeedPrefix = "speed/";

struct Check {
  // NaN and infinite values never pass.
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
  // Returns whether the case was required but was skipped.
  bool missed() const { return status == CaseStatus::kSkip && required; }
  // Returns whether it is an optional comparison of speed that had no answer.
  bool inconclusive() const {
    return status == CaseStatus::kSkip && !required &&
           id.starts_with(kSpeedPrefix);
  }

  std::string id;
  std::string subject;
  CaseStatus status = CaseStatus::kSkip;
  bool required = true;  // If so, skipping it leaves the run incomplete.
  std::vector<Check> checks;
  std::string digest;  // A hash of the subject's output bits.
  std::string reason;  // For any status but a pass.
  double seconds = 0;
};

enum class Severity { kWarning, kError };

// An explanation or a warning for the user. It never changes the verdict.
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
  // The capabilities as the subject listed them, including unknown names.
  std::vector<std::string> supports;
  std::string device_name;
  Labels software;
  Labels notes;
  std::string program;  // "esmark", an adapter's name, or "cmd:LINE".
};

struct ModelRecord {
  std::string name;
  std::string weights_sha256;
  // The source of the expected outputs: "goldens" or "reference".
  std::string truth;
  int layers = 0;
  int width = 0;
  // Set if a LoRA adapter was used. `weights_sha256` is then the hash of the
  // merged weights.
  std::string adapter_sha256;
  // For a classifier, its problem_type as transformers names it.
  std::string problem_type;
};

// Shows where a subject diverged from the expected outputs. `cells` has a row
// for each of `layers`, and a column for each `tokens_per_cell` positions. A
// cell holds its worst token's error, as a multiple of that layer's budget.
struct ErrorMap {
  std::string model;
  // The lengths of the sequences, which are concatenated along a row.
  std::vector<int> lengths;
  int tokens_per_cell = 1;
  std::vector<int> layers;
  std::vector<std::vector<double>> cells;
};

struct Waiver {
  std::string id;
  std::string reason;
  std::string expires;  // YYYY-MM-DD, the last day on which it holds.
};

// Describes the user's own proteins, given with --fasta.
struct ProteinFileRecord {
  bool empty() const { return sha256.empty(); }

  std::string name;
  // A hash of the sequences, independent of the file's formatting.
  std::string sha256;
  int64_t proteins = 0;
  int64_t residues = 0;
};

inline constexpr double kDefaultLatencyBound = 1;

struct Settings {
  std::string level;
  // Glob patterns. An id is selected if it matches at least one filter and no
  // exclusion. An empty list of filters matches every id.
  std::vector<std::string> filters;
  std::vector<std::string> exclusions;
  std::string model;
  // Whether all models have random weights. See WithRandomWeights().
  bool random_weights = false;
  NumberFormat precision;
  // The precisions of the peers, which are the subjects after the first. There
  // is either one for each peer or one for all. If this is empty, the peers use
  // `precision`.
  std::vector<NumberFormat> peer_precisions;
  std::string device;
  Labels load_options;  // Such as a device map.
  std::string backend;
  std::string isa;
  int threads = 0;
  uint32_t seed = 0;  // Seeds the inputs that are generated anew for every run.
  int devices = 0;  // The number of accelerators of the same kind as `device`.
  double soak_seconds = 0;
  // Whether the first subject's speed is judged against its peers. If there is
  // a baseline, speed is judged against that regardless.
  bool gate = false;
  double threshold = 0;  // The smallest slowdown that counts, such as 0.05.
  // Whether an inconclusive speed comparison makes the run incomplete.
  bool strict = false;
  // The number of the machine's compute accelerators that LibTorch could not
  // see. It is set only in the CPU's result of a run with --device all.
  int unseen_accelerators = 0;
  bool open = false;  // Whether errors were measured without being judged.
  ProteinFileRecord fasta;
  // True if `model` is a classifier, and also if it is a regressor.
  bool classifier = false;
  double latency_bound = kDefaultLatencyBound;  // In seconds.
};

// Benchmark results from earlier runs, which this run must not be slower than.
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
  int edition = 0;  // Zero in results of editions 1 to 3. See EditionOf().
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
  // Known faults that are too small to be detected at this run's precision.
  std::vector<std::string> blind_spots;
  std::vector<DeviceCeiling> device_ceilings;  // For each precision.
  std::vector<GpuRecord> gpus;
  std::vector<QualityRecord> quality;
  EnergyRecord energy;
  std::vector<PredictionRecord> predictions;
};

// Returns the program that was started for `subject`, in the form of
// SubjectRecord::program. Before edition 4, the label holds it.
const std::string& ProgramOf(const SubjectRecord& subject);

// Returns the name to display for `subject`. That is its label, unless the
// label is a command line, as it can be before edition 4. In that case it is
// the name that the subject reported.
std::string NameOf(const SubjectRecord& subject);

// Returns the display name of the subject with `label` in `result`, or `label`
// itself if there is no such subject.
std::string NameOf(const Result& result, const std::string& label);

// Returns the precision that `subject` was asked to compute in.
const NumberFormat& PrecisionOf(const Result& result, std::string_view subject);

// Returns the name for `model` with seeded random weights, such as
// "esm2-3b-random". That name appears in every id, so that its results cannot
// be mistaken for those of the pretrained model.
std::string WithRandomWeights(std::string_view model);
bool HasRandomWeights(std::string_view model);

// Returns whether the run names an accelerator, or leaves the choice to a
// device map.
bool MayUseAccelerator(const Settings& settings);

// Returns a device's type in lower case, such as "cuda" for "CUDA:1".
std::string KindOfDevice(std::string_view device);

// Returns the devices that `subject` reported running on, if it reported any.
std::vector<std::string> DevicesOf(const SubjectRecord& subject);

// Returns the check's value divided by its limit. The result is infinite if the
// value is NaN, or if it exceeds a limit of zero.
double ShareOfLimit(const Check& check);

// Returns the version of the code under test. That is the user's commit label
// if there is one, else esmark's commit if its own engine was the subject, and
// else the subject's version, which may be empty.
const std::string& CommitOf(const Result& result);

// Returns whether `subject` is the first subject, which is the one being
// judged.
bool IsFirstSubject(const Result& result, std::string_view subject);
std::vector<const BenchmarkRecord*> BenchmarksOfFirstSubject(
    const Result& result);

// Returns the other subjects' records of the same benchmark.
std::vector<const BenchmarkRecord*> PeersOf(const Result& result,
                                            const BenchmarkRecord& record);

// These return the names used in result.json.
std::string_view Name(CaseStatus status);
std::string_view Name(Severity severity);
std::string_view Name(Verdict verdict);

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_RESULT_H_
