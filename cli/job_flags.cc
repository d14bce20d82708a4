#include "cli/job_flags.h"

#include <iostream>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_split.h"
#include "base/files/output_file.h"
#include "base/process/interrupt.h"
#include "base/text/printable.h"
#include "subject/options.h"

namespace esmark {

void AddJobFlags(CLI::App& app, Job& job, const std::string& out_description) {
  app.add_option("FASTA", job.fasta,
                 "Proteins, plain or gzipped. - is standard input")
      ->required();
  app.add_option("-o,--out", job.out, out_description)->required();
  app.add_flag("--skip-invalid", job.skip_invalid,
               "Go on past bad input, and list what is left out");
  AddEngineFlags(app, job.model, job.engine);
  app.add_option("--batch-tokens", job.engine.batch_tokens,
                 "The most tokens in one batch. Default: what suits the device "
                 "and the threads")
      ->check(CLI::Range(1, 1 << 20));
  job.notify = [](std::string_view text) {
    std::cerr << Printable(text) << "\n";
  };
}

void AddResumableFlags(CLI::App& app, ResumableJob& job) {
  AddChoice(app, "--long", kLongPolicyNames, job.long_policy,
            "What becomes of proteins longer than the model was trained on, "
            "which is 1,022 residues for ESM-2 (whole)");
  const auto store = [&job](const std::string& text) {
    const absl::StatusOr<Shard> shard = Shard::Parse(text);
    if (!shard.ok())
      throw CLI::ValidationError("--shard",
                                 std::string(shard.status().message()));
    job.shard = *shard;
  };
  app.add_option_function<std::string>(
         "--shard", store,
         "Do one of N equal parts, from 1/N to N/N; `merge` joins them")
      ->type_name("I/N");
}

absl::StatusOr<int> RunJob(
    const CLI::App& app, const Job& job,
    absl::FunctionRef<absl::StatusOr<std::string>()> run) {
  if (app.count("--model") + app.count("--adapter") == 0)
    job.notify(
        "notice: this uses esm2-8m, the smallest model. --model esm2-650m is "
        "much better, and slower");
  CatchInterrupts();
  ABSL_ASSIGN_OR_RETURN(const std::string summary, run());
  for (const std::string_view line : absl::StrSplit(summary, '\n'))
    (IsStandardOutput(job.out) ? std::cerr : std::cout)
        << Printable(line) << "\n";
  return kExitPass;
}

}  // namespace esmark
