// The flags of the commands that work on a FASTA file.

#ifndef ESMARK_CLI_JOB_FLAGS_H_
#define ESMARK_CLI_JOB_FLAGS_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "cli/command.h"
#include "engine/jobs/resuming/resumable_job.h"

namespace esmark::internal::cli {

// Adds a flag that takes one of `names` in any letter case, and stores that
// name's index in `choice`.
template <typename Enum>
CLI::Option* AddChoice(CLI::App& app, const std::string& name,
                       absl::Span<const std::string_view> names, Enum& choice,
                       const std::string& description) {
  const auto store = [&choice, names](const std::string& text) {
    choice = static_cast<Enum>(std::ranges::find(names, text) - names.begin());
  };
  return app.add_option_function<std::string>(name, store, description)
      ->transform(
          CLI::IsMember(std::vector<std::string>(names.begin(), names.end()),
                        CLI::ignore_case));
}

void AddJobFlags(CLI::App& app, jobs::Job& job,
                 const std::string& out_description);
void AddResumableFlags(CLI::App& app, jobs::ResumableJob& job);

// Runs the job and prints its summary. If the user chose no model, it first
// prints a notice that names the default.
absl::StatusOr<int> RunJob(
    const CLI::App& app, jobs::Job& job,
    absl::FunctionRef<absl::StatusOr<std::string>()> run);

}  // namespace esmark::internal::cli

#endif  // ESMARK_CLI_JOB_FLAGS_H_
