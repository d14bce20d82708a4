#include "report/analysis/fleet.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/files/file.h"
#include "base/status.h"
#include "base/text/printable.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "report/analysis/host_list.h"
#include "report/analysis/results.h"
#include "report/text/fleet.h"

namespace esmark::internal::cli {
namespace {

constexpr size_t kMaxHostListBytes = 16 << 20;

struct FleetFlags {
  std::vector<std::string> paths;
  std::string expect;
  std::string baseline;
  std::filesystem::path out;
  report::FleetOptions options;
};

absl::StatusOr<int> Execute(FleetFlags& flags) {
  if (!flags.expect.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string text,
                          ReadFile(flags.expect, kMaxHostListBytes));
    ABSL_ASSIGN_OR_RETURN(
        flags.options.expected,
        WithContext(flags.expect, report::ParseHostList(text)));
  }
  const report::ResultSet set = report::ReadResults(flags.paths);
  // Even if no node has a result, missing and unfinished nodes can be reported.
  if (set.results.empty() && set.unfinished.empty() && flags.expect.empty())
    return absl::InvalidArgumentError(set.unreadable.front());
  if (!flags.baseline.empty()) {
    ABSL_ASSIGN_OR_RETURN(flags.options.baseline,
                          report::ReadAllResults(flags.baseline));
    if (std::ranges::all_of(flags.options.baseline, [](const Result& each) {
          return each.benchmarks.empty();
        }))
      return absl::InvalidArgumentError("the baseline " + flags.baseline +
                                        " has no figures");
  }
  for (const std::string& file : set.unreadable)
    std::cerr << "warning: a result is left out: " << Printable(file) << "\n";
  report::Fleet fleet = report::SurveyFleet(set.results, flags.options);
  for (const std::string& folder : set.unfinished) {
    fleet.outliers.push_back(
        {folder, "incomplete", "its run was killed, or has not finished yet"});
  }
  if (fleet.verdict == Verdict::kPass && !set.unreadable.empty())
    fleet.verdict = Verdict::kIncomplete;
  std::cout << report::RenderFleet(fleet);
  if (!flags.out.empty()) {
    ABSL_RETURN_IF_ERROR(CreateFolder(flags.out));
    ABSL_RETURN_IF_ERROR(WriteFilesTogether(
        {{flags.out / "fleet.md", report::RenderFleetMarkdown(fleet)},
         {flags.out / report::kFleetFile, report::RenderFleetJson(fleet)}}));
  }
  return ExitCode(fleet.verdict);
}

}  // namespace

Action DefineFleet(CLI::App& app) {
  app.description("Tells which of many machines stand out");
  app.footer("Example: esmark fleet results --expect results/hosts.txt");
  auto flags = std::make_shared<FleetFlags>();
  app.add_option("RESULT", flags->paths,
                 "The nodes' results, or a folder of those")
      ->required()
      ->check(CLI::ExistingPath);
  app.add_option("--expect", flags->expect,
                 "A file of the hosts that should have a result")
      ->type_name("HOSTS");
  app.add_option("--baseline", flags->baseline,
                 "Also fail a node that is slower than this")
      ->type_name("RESULT");
  app.add_option("--out", flags->out, "A folder for fleet.json and fleet.md")
      ->type_name("FOLDER");
  AddThreshold(app, flags->options.threshold);
  AddStrict(app, flags->options.strict);
  return [flags] { return Execute(*flags); };
}

}  // namespace esmark::internal::cli
