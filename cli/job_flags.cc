#include "cli/job_flags.h"

#include <array>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "base/files/output_file.h"
#include "base/process/interrupt.h"
#include "base/text/printable.h"
#include "hw/topology.h"
#include "subject/options.h"

namespace esmark::internal::cli {

void AddJobFlags(CLI::App& app, jobs::Job& job,
                 const std::string& out_description) {
  app.add_option("FASTA", job.fastas,
                 "One or more files of proteins, plain or compressed. - is "
                 "standard input")
      ->required();
  app.add_option("-o,--out", job.out, out_description)
      ->type_name("FILE")
      ->required();
  app.add_flag("--skip-invalid", job.skip_invalid,
               "Go on past bad input, and list what is left out");
  static constexpr std::array<std::string_view, 3> kIdKinds = {"word", "header",
                                                               "number"};
  AddChoice(app, "--ids", kIdKinds, job.ids,
            "What names a record: the first word of its header (default), the "
            "whole header, or its number in the input");
  app.add_flag("-q,--quiet", job.quiet,
               "Print no progress and no notices. Warnings and results remain");
  AddEngineFlags(app, job.model, job.engine);
  app.add_option("--batch-tokens", job.engine.batch_tokens,
                 "The most tokens in one batch. Default: what suits the device "
                 "and the threads")
      ->group(kHardwareFlags)
      ->check(CLI::Range(1, 1 << 20));
  job.notify = [&job](std::string_view text) {
    if (!job.quiet || !text.starts_with("notice: "))
      std::cerr << Printable(text) << "\n";
  };
}

void AddResumableFlags(CLI::App& app, jobs::ResumableJob& job) {
  AddChoice(app, "--long", jobs::kLongPolicyNames, job.long_policy,
            "What becomes of proteins longer than the model was trained on, "
            "which is 1,022 residues for ESM-2. Default: whole");
  const auto store = [&job](const std::string& text) {
    const absl::StatusOr<jobs::Shard> shard = jobs::Shard::Parse(text);
    if (!shard.ok())
      throw CLI::ValidationError("--shard",
                                 std::string(shard.status().message()));
    job.shard = *shard;
  };
  app.add_option_function<std::string>(
         "--shard", store,
         "Do one of N equal parts, from 1/N to N/N; `merge` joins them")
      ->group("Large jobs")
      ->type_name("I/N");
  app.add_flag(
         "--restart", job.restart,
         "Drop the unfinished work of an earlier run, instead of resuming it")
      ->group("Large jobs");
}

absl::StatusOr<int> RunJob(
    const CLI::App& app, jobs::Job& job,
    absl::FunctionRef<absl::StatusOr<std::string>()> run) {
  if (app.count("--model") + app.count("--adapter") == 0)
    job.notify(
        "notice: this uses esm2-8m, the smallest model. --model esm2-650m is "
        "much better, and slower");
  if (job.engine.threads == 0)
    job.engine.threads = UsableThreadsWithinOmpLimit();
  CatchInterrupts();
  ABSL_ASSIGN_OR_RETURN(const std::string summary, run());
  // --quiet drops the first line, which only says what was written.
  const std::vector<std::string_view> lines = absl::StrSplit(summary, '\n');
  for (const std::string_view line :
       absl::MakeSpan(lines).subspan(job.quiet ? 1 : 0))
    (IsStandardOutput(job.out) ? std::cerr : std::cout)
        << Printable(line) << "\n";
  return kExitPass;
}

}  // namespace esmark::internal::cli
