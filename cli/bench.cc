#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/flags.h"
#include "cli/run_flags.h"
#include "subject/options.h"

namespace esmark::internal::cli {

namespace {

constexpr char kComparisonFlags[] = "Comparing subjects";

struct FormatFlags {
  std::string own = "fp32";
  std::vector<std::string> peers;
  bool open = false;
};

absl::StatusOr<NumberFormat> ParseFormat(std::string_view text, bool open) {
  NumberFormat format(absl::AsciiStrToLower(text));
  if (open ? !format.empty()
           : absl::c_linear_search(kBudgetedPrecisions, format.precision()))
    return format;
  return absl::InvalidArgumentError(
      absl::StrCat("the precision \"", text,
                   "\" has no error budget. Use fp32, tf32, fp16, bf16, int8 "
                   "or fp8, or give another format's name with --open"));
}

absl::Status CheckCountOfPeerFlag(std::string_view flag, size_t count,
                                  const qualify::RunRequest& request) {
  if (count <= 1 || count == request.peers.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      flag, " is given ", count, " times, for ", request.peers.size(),
      " of --vs. Give it once for all of them, or once for each"));
}

absl::Status ApplyFormats(const FormatFlags& flags,
                          qualify::RunRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const NumberFormat own,
                        ParseFormat(flags.own, flags.open));
  request.options.engine.precision = own.precision().value_or(Precision::kFp32);
  if (flags.open) request.open_format = own;
  ABSL_RETURN_IF_ERROR(
      CheckCountOfPeerFlag("--vs-precision", flags.peers.size(), request));
  for (const std::string& name : flags.peers) {
    ABSL_ASSIGN_OR_RETURN(request.peer_precisions.emplace_back(),
                          ParseFormat(name, flags.open));
  }
  return absl::OkStatus();
}

}  // namespace

Action DefineBench(CLI::App& app) {
  app.description("Measures speed, and checks the answers that it times");
  app.footer("Example: esmark bench --filter 'throughput/*' --vs openvino");
  auto flags = std::make_shared<RunFlags>(app);
  flags->AddFilterAndList();
  flags->AddRounds();
  flags->AddFasta(
      "Also time a sample of these proteins, as throughput/MODEL/custom. "
      "server/MODEL/peak then uses them too");
  qualify::RunRequest& request = flags->request();
  AddRepeatable(app, "--vs", request.peers,
                "Another subject, to time in rounds that alternate with those "
                "of the first. It may be repeated")
      ->type_name("SUBJECT");
  // Replace the shared --precision flag, since --open accepts any format name.
  app.remove_option(app.get_option("--precision"));
  auto formats = std::make_shared<FormatFlags>();
  app.add_option("--precision", formats->own,
                 "The numeric precision: fp32 (default), tf32, fp16, bf16, "
                 "int8 or fp8. A lower one is faster and less exact");
  AddRepeatable(app, "--vs-precision", formats->peers,
                "The precision of the --vs subjects: give it once, or once for "
                "each. Default: that of --precision")
      ->type_name("PRECISION")
      ->group(kComparisonFlags)
      ->needs("--vs");
  AddRepeatable(app, "--vs-label", request.peer_labels,
                "The name of the --vs subjects: give it once, or once for each")
      ->type_name("LABEL")
      ->group(kComparisonFlags)
      ->needs("--vs");
  app.add_flag(
         "--open", formats->open,
         "Give each subject's error beside its speed, without judging it. A "
         "precision may then be any that the subject knows, such as int4")
      ->group(kComparisonFlags);
  AddDuration(app, "--latency-bound", request.latency_bound,
              "The tail latency that server/MODEL/peak must keep, such as "
              "250ms. Default: 1s");
  request.search_tunings = true;
  app.add_flag_callback(
         "--no-tuning", [&request] { request.search_tunings = false; },
         "Take the settings that each subject lists first, and try no others")
      ->group(kComparisonFlags);
  CLI::Option* gate = app.add_flag("--gate", request.gate,
                                   "Fail if slower than the one --vs subject, "
                                   "such as an earlier build")
                          ->group(kComparisonFlags)
                          ->needs("--vs");
  AddDuration(app, "--gate-time", request.gate_seconds,
              "How long a gate may sample each workload. Default: 45s")
      ->group(kComparisonFlags)
      ->needs(gate);
  AddThreshold(app, request.threshold)->group(kComparisonFlags)->needs(gate);
  AddStrict(app, request.strict)->group(kComparisonFlags)->needs(gate);
  gate->excludes("--rounds");
  return [flags, formats]() -> absl::StatusOr<int> {
    ABSL_RETURN_IF_ERROR(ApplyFormats(*formats, flags->request()));
    ABSL_RETURN_IF_ERROR(CheckCountOfPeerFlag(
        "--vs-label", flags->request().peer_labels.size(), flags->request()));
    if (absl::c_linear_search(flags->request().peer_labels, ""))
      return absl::InvalidArgumentError("--vs-label is empty");
    if (flags->request().gate && flags->request().peers.size() != 1)
      return absl::InvalidArgumentError("--gate takes one --vs");
    return flags->Execute();
  };
}

}  // namespace esmark::internal::cli
