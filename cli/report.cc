#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/files/output_file.h"
#include "base/text/printable.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "report/analysis/change.h"
#include "report/analysis/results.h"
#include "report/formats.h"

namespace esmark::internal::cli {

namespace {

absl::StatusOr<std::string> ChooseReportFormat(std::string format,
                                               const std::string& out,
                                               bool ranks) {
  if (format.empty() && ranks &&
      (out.empty() || out == "-" || out.ends_with(".txt")))
    return "text";
  if (format.empty()) {
    ABSL_ASSIGN_OR_RETURN(format, report::FormatOfFile(out));
  }
  if (ranks && !absl::c_linear_search(report::kRankingFormats, format))
    return absl::InvalidArgumentError(
        "a ranking can be written as text, html, markdown or csv, but not as " +
        format);
  if (!ranks && format == "text")
    return absl::InvalidArgumentError("--format text needs --view ranking");
  return format;
}

}  // namespace

Action DefineReport(CLI::App& app) {
  app.description(
      "Draws one result as a report, or many as a dashboard or a ranking, or "
      "exports them");
  app.footer("Example: esmark report history -o dashboard.html");
  struct Flags {
    std::vector<std::string> paths;
    std::vector<std::string> filters;
    std::string view;
    std::string format;
    std::string out;
    double threshold = report::kDefaultThreshold;
  };
  auto flags = std::make_shared<Flags>();
  app.add_option("RESULT", flags->paths,
                 "A result folder, its result.json, or a folder of those")
      ->required()
      ->check(CLI::ExistingPath);
  app.add_option("-o,--out", flags->out,
                 "The file to write. Default: standard output")
      ->type_name("FILE");
  app.add_option("--view", flags->view,
                 "ranking puts subjects, precisions or machines side by side")
      ->transform(CLI::IsMember({"ranking"}, CLI::ignore_case));
  std::vector<std::string> formats(report::kReportFormats.begin(),
                                   report::kReportFormats.end());
  formats.emplace_back("text");
  app.add_option("--format", flags->format,
                 "Default: as the file's extension says, or else html. A "
                 "ranking is printed as text")
      ->transform(CLI::IsMember(formats, CLI::ignore_case));
  AddRepeatable(app, "--filter", flags->filters,
                "Keep only the benchmarks whose ids match this glob. Repeat it "
                "to add more")
      ->type_name("GLOB");
  AddThreshold(app, flags->threshold);

  return [flags]() -> absl::StatusOr<int> {
    const bool ranks = !flags->view.empty();
    ABSL_ASSIGN_OR_RETURN(flags->format,
                          ChooseReportFormat(flags->format, flags->out, ranks));
    if (std::error_code error;
        std::filesystem::is_regular_file(flags->out, error) &&
        report::ReadResult(flags->out).ok())
      return absl::InvalidArgumentError(
          flags->out + " is a result, and will not be replaced");
    report::ResultSet set = report::ReadResults(flags->paths);
    if (set.results.empty())
      return absl::InvalidArgumentError(set.unreadable.front());
    for (const std::string& file : set.unreadable)
      std::cerr << "warning: a result is left out: " << Printable(file) << "\n";
    ABSL_RETURN_IF_ERROR(report::SelectBenchmarks(flags->filters, set.results));
    std::vector<std::string> notices;
    ABSL_ASSIGN_OR_RETURN(
        const std::string text,
        ranks
            ? report::RenderRankings(flags->format, set.results)
            : report::RenderAs(flags->format, set, flags->threshold, notices));
    for (const std::string& notice : notices)
      std::cerr << "warning: " << Printable(notice) << "\n";
    ABSL_RETURN_IF_ERROR(
        WriteOutput(flags->out.empty() ? "-" : flags->out, text));
    return kExitPass;
  };
}

}  // namespace esmark::internal::cli
