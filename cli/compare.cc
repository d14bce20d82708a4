#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "report/analysis/comparison.h"
#include "report/analysis/results.h"
#include "report/text/comparison.h"

namespace esmark::internal::cli {

Action DefineCompare(CLI::App& app) {
  app.description(
      "Tells what got slower, or stopped passing, from one result to another");
  app.footer(
      "Example: esmark compare results/main results/branch --format markdown");
  struct Flags {
    std::string base;
    std::string fresh;
    std::string format = "text";
    report::ComparisonOptions options;
  };
  auto flags = std::make_shared<Flags>();
  app.add_option("BASE", flags->base,
                 "A result, or a folder of runs of one build")
      ->required();
  app.add_option("NEW", flags->fresh, "The same for the build that is judged")
      ->required();
  app.add_option("--format", flags->format, "text (default) or markdown")
      ->transform(CLI::IsMember({"text", "markdown"}, CLI::ignore_case));
  app.add_flag("--allow-unlike", flags->options.allow_unlike,
               "Compare even if the hardware or the settings differ");
  AddThreshold(app, flags->options.threshold);
  AddStrict(app, flags->options.strict);

  return [flags]() -> absl::StatusOr<int> {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Result> base,
                          report::ReadAllResults(flags->base));
    ABSL_ASSIGN_OR_RETURN(const std::vector<Result> fresh,
                          report::ReadAllResults(flags->fresh));
    ABSL_ASSIGN_OR_RETURN(const report::Comparison comparison,
                          report::CompareResults(base, fresh, flags->options));
    std::cout << (flags->format == "text"
                      ? report::RenderComparison(comparison)
                      : report::RenderComparisonMarkdown(comparison));
    return ExitCode(comparison.verdict);
  };
}

}  // namespace esmark::internal::cli
