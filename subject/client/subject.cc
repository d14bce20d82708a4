#include "subject/client/subject.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iterator>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/process/log.h"
#include "base/stopwatch.h"
#include "base/text/json.h"
#include "engine/checkpoint/safetensors.h"
#include "hw/bound_process.h"
#include "hw/topology.h"
#include "subject/client/replies.h"
#include "subject/client/shortage.h"
#include "subject/protocol/load_options.h"

namespace esmark::internal {
namespace {

// Default timeouts allow for a subject a hundred times slower than a laptop.
constexpr absl::Duration kRequestPatience = absl::Seconds(30);
constexpr absl::Duration kLoadTimeout = absl::Seconds(120);
constexpr double kSlowestOperationsPerSecond = 1e9;
constexpr double kSlowestParametersPerSecond = 1e6;

absl::Duration LoadTimeout(const Model& model) {
  const auto parameters =
      static_cast<double>(model.description.cost.parameters);
  return kLoadTimeout + absl::Seconds(parameters / kSlowestParametersPerSecond);
}

// Returns a suffix for an error message that quotes the last line of `log`.
// After a crash, that line tends to name the cause.
std::string QuoteLastLogLine(const std::filesystem::path& log) {
  const std::string tail = ReadTail(log, kMaxReplyTextBytes);
  const std::string_view text = absl::StripAsciiWhitespace(tail);
  return text.empty() ? ""
                      : absl::StrCat("; its log ends: ",
                                     text.substr(text.rfind('\n') + 1));
}

}  // namespace

Launch MakeLaunch(Program program, Model model, const SubjectOptions& options) {
  const EngineOptions& engine = options.engine;
  return {.program = std::move(program),
          .model = std::move(model),
          .precision = engine.precision,
          .device = engine.device,
          .threads = engine.threads > 0 ? engine.threads : UsableThreads(),
          .options = LoadOptionsOf(engine),
          .timeout = absl::Seconds(options.timeout)};
}

absl::StatusOr<std::unique_ptr<Subject>> Subject::Start(Launch launch) {
  ABSL_ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  auto subject =
      absl::WrapUnique(new Subject(std::move(launch), std::move(folder)));
  ABSL_RETURN_IF_ERROR(subject->Load());
  return subject;
}

absl::Status Subject::Load() {
  const Stopwatch clock;
  // Point TMPDIR at our folder, so that any files left by a killed subject are
  // removed along with it.
  std::vector<std::string> variables = launch_.program.variables;
  variables.push_back("TMPDIR=" + folder_.path().string());
  ABSL_ASSIGN_OR_RETURN(process_, StartOn(launch_.cpus, launch_.program.command,
                                          launch_.log, std::move(variables)));
  ABSL_ASSIGN_OR_RETURN(const Json reply,
                        Ask({{"op", "load"},
                             {"protocol", 1},
                             {"model", launch_.model.folder.string()},
                             {"precision", launch_.format().name()},
                             {"device", launch_.device},
                             {"threads", launch_.threads},
                             {"options", launch_.options}},
                            LoadTimeout(launch_.model)));
  seconds_ = clock.seconds();
  ABSL_ASSIGN_OR_RETURN(SubjectInfo said, ReadSubjectInfo(reply));
  record_ = std::move(said.record);
  record_.label = launch_.program.label;
  tunings_ = std::move(said.tunings);

  // A subject ignores options that it does not know, so it could pass without
  // having applied the load options.
  EngineOptions asked;
  ABSL_RETURN_IF_ERROR(ApplyLoadOptions(launch_.options, asked));
  if (const Labels needed = LoadOptionsOf(asked);
      !needed.empty() && !record_.Supports(Capability::kLoading)) {
    return absl::UnimplementedError(
        "the subject does not support \"loading\", so it cannot take " +
        needed.begin()->first);
  }
  // A run on the CPU must not touch an accelerator that the subject also has.
  if (launch_.device == "cpu" && asked.device_map.empty() &&
      !asked.model_parallel)
    std::erase(record_.supports, Name(Capability::kSeveralDevices));
  return absl::OkStatus();
}

absl::Status Subject::BlameShortage(absl::Status failure,
                                    int64_t file_bytes) const {
  return BlameShortageIfAny(std::move(failure),
                            {folder_.path(), file_bytes, launch_.threads});
}

absl::StatusOr<Json> Subject::Ask(Json request, absl::Duration timeout,
                                  int64_t file_bytes) {
  absl::StatusOr<Json> reply = Exchange(std::move(request), timeout);
  if (reply.ok()) return reply;
  return BlameShortage(reply.status(), file_bytes);
}

absl::StatusOr<Json> Subject::Exchange(Json request, absl::Duration timeout) {
  request["id"] = ++requests_;
  const std::string line = DumpJson(request);
  if (launch_.timeout > absl::ZeroDuration()) timeout = launch_.timeout;

  broken_ = true;
  const Stopwatch clock;
  process_->Resume();
  const absl::StatusOr<std::string> answer = process_->Exchange(line, timeout);
  seconds_ = clock.seconds();
  replied_at_ = std::chrono::steady_clock::now();
  process_->Suspend();
  if (absl::IsCancelled(answer.status())) return answer.status();
  if (!answer.ok()) {
    return absl::Status(answer.status().code(),
                        absl::StrCat("the subject ", answer.status().message(),
                                     absl::IsAborted(answer.status())
                                         ? QuoteLastLogLine(launch_.log)
                                         : ""));
  }

  ABSL_ASSIGN_OR_RETURN(Json reply, ParseReply(*answer, requests_));
  broken_ = false;
  ABSL_RETURN_IF_ERROR(CheckAccepted(reply, /*loading=*/requests_ == 1));
  peak_device_bytes_ = ReadPeakDeviceBytes(reply).value_or(peak_device_bytes_);
  stage_seconds_ = ReadStageSeconds(reply);
  skipped_operations_ = ReadSkippedOperations(reply);
  return reply;
}

absl::StatusOr<Arrays> Subject::AskForFile(Json request, absl::Duration timeout,
                                           int64_t file_bytes) {
  const std::filesystem::path path =
      folder_.path() / absl::StrCat("out-", requests_, ".safetensors");
  request["out"] = path.string();
  std::error_code error;
  const absl::Cleanup remover = [&] { std::filesystem::remove(path, error); };
  ABSL_RETURN_IF_ERROR(Ask(std::move(request), timeout, file_bytes).status());
  absl::StatusOr<Arrays> arrays = ReadArrays(path);
  if (arrays.ok()) return arrays;
  return BlameShortage(BadAnswer(std::filesystem::exists(path, error)
                                     ? absl::StrCat("wrote a bad file: ",
                                                    arrays.status().message())
                                     : "replied without writing its file"),
                       file_bytes);
}

absl::StatusOr<std::vector<Outputs>> Subject::AskForOutputs(
    Json request, absl::Span<const TokenIds> sequences,
    absl::Span<const Output> wanted) {
  request["op"] = "run";
  for (const Output output : wanted) request["want"].push_back(Name(output));
  double operations = 0;
  int64_t values = 0;
  for (const TokenIds& ids : sequences) {
    operations += launch_.model.description.cost.Flops(ids.size());
    for (const Output output : wanted) {
      const std::vector<int64_t> shape =
          OutputShape(output, launch_.model.description, std::ssize(ids));
      values += std::reduce(shape.begin(), shape.end(), int64_t{1},
                            std::multiplies());
    }
  }
  absl::Duration timeout =
      kRequestPatience +
      absl::Seconds(std::round(operations / kSlowestOperationsPerSecond));
  // A subject may have to compile another graph to output every layer.
  if (std::ranges::count(wanted, Output::kLayers) > 0)
    timeout += LoadTimeout(launch_.model);
  ABSL_ASSIGN_OR_RETURN(
      Arrays arrays,
      AskForFile(std::move(request), timeout, values * int64_t{sizeof(float)}));

  std::vector<Outputs> outputs(sequences.size());
  for (size_t i = 0; i < sequences.size(); ++i) {
    for (const Output output : wanted) {
      const std::string name = absl::StrCat(Name(output), ".", i);
      if (!arrays.contains(name)) return BadAnswer("wrote no tensor " + name);
      const Array& array = outputs[i][output] = std::move(arrays[name]);
      const std::vector<int64_t> expected = OutputShape(
          output, launch_.model.description, std::ssize(sequences[i]));
      if (array.shape != expected) {
        return BadAnswer(absl::StrCat("wrote ", name, " with shape ",
                                      FormatShape(array.shape), ", not ",
                                      FormatShape(expected)));
      }
    }
  }
  return outputs;
}

absl::StatusOr<std::vector<Outputs>> Subject::Run(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted,
    absl::Span<const TokenIds> decoder_sequences) {
  if (decoder_sequences.empty())
    return AskForOutputs({{"ids", sequences}}, sequences, wanted);
  return AskForOutputs({{"ids", sequences}, {"decoder_ids", decoder_sequences}},
                       decoder_sequences, wanted);
}

absl::StatusOr<std::vector<Outputs>> Subject::RunTexts(
    absl::Span<const std::string> texts, absl::Span<const Output> wanted) {
  return AskForOutputs({{"texts", texts}}, TokenizeAll(texts), wanted);
}

absl::StatusOr<std::vector<TokenIds>> Subject::Tokenize(
    absl::Span<const std::string> texts, int& passes) {
  ABSL_ASSIGN_OR_RETURN(
      const Json reply,
      Ask({{"op", "tokenize"}, {"texts", texts}, {"passes", passes}},
          kRequestPatience));
  if (reply.value("passes", Json()) != passes) passes = 1;
  return ReadIds(reply, texts.size());
}

absl::StatusOr<Inspection> Subject::Inspect() {
  ABSL_ASSIGN_OR_RETURN(const Json reply,
                        Ask({{"op", "inspect"}}, kRequestPatience));
  return ReadInspection(reply);
}

absl::StatusOr<CpuFallbacks> Subject::FindCpuFallbacks() {
  ABSL_ASSIGN_OR_RETURN(const Json reply,
                        Ask({{"op", "fallbacks"}}, kLoadTimeout));
  return ReadFallbacks(reply);
}

absl::StatusOr<Array> Subject::RunOperator(std::string_view name,
                                           const Arrays& inputs) {
  const std::filesystem::path path = folder_.path() / "in.safetensors";
  const std::string encoded = EncodeArrays(inputs);
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(path, encoded));
  ABSL_ASSIGN_OR_RETURN(
      Arrays arrays,
      AskForFile({{"op", "operator"}, {"name", name}, {"in", path.string()}},
                 kRequestPatience, std::ssize(encoded)));
  if (!arrays.contains("y")) return BadAnswer("wrote no tensor y");
  return std::move(arrays["y"]);
}

}  // namespace esmark::internal
