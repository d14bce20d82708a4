// esmark's end of the protocol of docs/protocol.md.

#ifndef ESMARK_SUBJECT_CLIENT_SUBJECT_H_
#define ESMARK_SUBJECT_CLIENT_SUBJECT_H_

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/process/subprocess.h"
#include "engine/device/fallbacks.h"
#include "engine/kernels/precision.h"
#include "engine/outputs.h"
#include "engine/text/tokenizer.h"
#include "nlohmann/json_fwd.hpp"
#include "result/result.h"
#include "subject/client/program.h"
#include "subject/client/replies.h"
#include "subject/model.h"

namespace esmark::internal {

// Everything needed to start a subject.
struct Launch {
  NumberFormat format() const {
    return open_format.empty() ? precision : open_format;
  }

  Program program;
  Model model;
  Precision precision = Precision::kFp32;
  // Set in an open benchmark, and then sent in place of `precision`.
  NumberFormat open_format;
  std::string device = "cpu";
  int threads = 1;
  CpuSet cpus;  // Its affinity mask. If empty, it inherits ours.
  Labels options;
  std::filesystem::path log;  // Its standard error. If empty, it shares ours.
  absl::Duration timeout;     // For each request. Zero scales it to the work.
};

// Launches `program` as `options` ask.
Launch MakeLaunch(Program program, Model model, const SubjectOptions& options);

// A running subject with a model loaded. Its process is suspended except while
// a request is being timed, so it can neither work ahead nor interfere with
// another subject.
//
// Its replies are not trusted. Methods return Aborted for a crash,
// DeadlineExceeded for a hang, Unimplemented for an unsupported request,
// DataLoss for a malformed answer, and Unknown for any other failure that the
// subject reports. If the machine is out of disk space or threads, they return
// Unavailable instead.
class Subject {
 public:
  // Starts the subject and has it load the model. Besides the errors above,
  // returns InvalidArgument if the program cannot be run or rejects its input.
  static absl::StatusOr<std::unique_ptr<Subject>> Start(Launch launch);

  const SubjectRecord& record() const { return record_; }

  // Returns the sets of options that the subject suggests trying for speed.
  const std::vector<Labels>& tunings() const { return tunings_; }

  // These run the model, and return the `wanted` outputs of each input. They
  // check only the outputs' shapes, not their values.
  absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted,
      absl::Span<const TokenIds> decoder_sequences = {});
  absl::StatusOr<std::vector<Outputs>> RunTexts(
      absl::Span<const std::string> texts, absl::Span<const Output> wanted);

  // Asks the subject to tokenize the texts `passes` times, and returns their
  // ids. Sets `passes` to 1 unless the subject confirms that count.
  absl::StatusOr<std::vector<TokenIds>> Tokenize(
      absl::Span<const std::string> texts, int& passes);

  absl::StatusOr<Array> RunOperator(std::string_view name,
                                    const Arrays& inputs);

  absl::StatusOr<Inspection> Inspect();
  absl::StatusOr<CpuFallbacks> FindCpuFallbacks();

  // Returns the time from writing the last request to reading its reply. The
  // first request, `load`, is timed from the start of the process.
  double seconds() const { return seconds_; }

  std::chrono::steady_clock::time_point replied_at() const {
    return replied_at_;
  }
  // Returns the subject's own breakdown of that time by stage, if it gave one.
  const std::map<std::string, double>& stage_seconds() const {
    return stage_seconds_;
  }
  // Returns how many of the model's arithmetic operations the subject reports
  // that it skipped in the last request.
  double skipped_operations() const { return skipped_operations_; }

  std::optional<int64_t> PeakMemoryBytes() const {
    return process_->PeakMemoryBytes();
  }

  // Returns the peak device memory that the subject last reported, or zero if
  // it never reported any.
  double peak_device_bytes() const { return peak_device_bytes_; }
  pid_t pid() const { return process_->pid(); }

  // Returns whether the subject has died or its replies are out of sync with
  // the requests, so that it must be replaced.
  bool broken() const { return broken_; }

 private:
  Subject(Launch launch, TempFolder folder)
      : launch_(std::move(launch)), folder_(std::move(folder)) {}

  absl::Status Load();
  // `file_bytes` is about how much the subject has to write for the request.
  absl::Status BlameShortage(absl::Status failure, int64_t file_bytes) const;
  absl::StatusOr<nlohmann::json> Exchange(nlohmann::json request,
                                          absl::Duration timeout);
  absl::StatusOr<nlohmann::json> Ask(nlohmann::json request,
                                     absl::Duration timeout,
                                     int64_t file_bytes = 0);
  absl::StatusOr<Arrays> AskForFile(nlohmann::json request,
                                    absl::Duration timeout, int64_t file_bytes);
  absl::StatusOr<std::vector<Outputs>> AskForOutputs(
      nlohmann::json request, absl::Span<const TokenIds> sequences,
      absl::Span<const Output> wanted);

  const Launch launch_;
  const TempFolder folder_;
  std::unique_ptr<Subprocess> process_;
  SubjectRecord record_;
  std::vector<Labels> tunings_;
  int requests_ = 0;
  double seconds_ = 0;
  std::chrono::steady_clock::time_point replied_at_;
  std::map<std::string, double> stage_seconds_;
  double skipped_operations_ = 0;
  double peak_device_bytes_ = 0;
  bool broken_ = false;
};

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_CLIENT_SUBJECT_H_
