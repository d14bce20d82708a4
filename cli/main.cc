#include <array>
#include <csignal>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/process/environment.h"
#include "base/text/printable.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/stamp_files.h"

namespace esmark::internal::cli {
namespace {

struct Command {
  const char* name;
  Action (*define)(CLI::App&);
  const char* group;  // Its heading in --help. If empty, it is not listed.
  // What the exit codes 0 and 1 mean. If `failure` is empty, 1 does not occur.
  std::string_view success = "done";
  std::string_view failure;
};

constexpr char kTesting[] = "Testing a machine or a runtime";
constexpr char kResults[] = "Reading results";
constexpr char kProteins[] = "Working with proteins";
constexpr char kModels[] = "Models and the engine";
constexpr char kCaseFailed[] = "fail: a case failed, crashed or timed out";

constexpr auto kCommands = std::to_array<Command>({
    {"qualify", DefineQualify, kTesting, "pass", kCaseFailed},
    {"conform", DefineConform, kTesting, "pass", kCaseFailed},
    {"bench", DefineBench, kTesting, "the timed answers were right",
     "a timed answer was wrong, the subject crashed, or --gate found it "
     "slower"},
    {"doctor", DefineDoctor, kTesting, "no error was found",
     "an error was found"},
    {"report", DefineReport, kResults},
    {"compare", DefineCompare, kResults, "nothing got worse",
     "a benchmark got slower or vanished, or a case stopped passing"},
    {"fleet", DefineFleet, kResults, "no node stands out", "a node stands out"},
    {"verify", DefineVerify, kResults,
     "the result is a pass, and follows from its evidence",
     "the result is a failure, or does not follow from its evidence"},
    {"embed", DefineEmbed, kProteins},
    {"score", DefineScore, kProteins},
    {"likelihood", DefineLikelihood, kProteins},
    {"contacts", DefineContacts, kProteins},
    {"predict", DefinePredict, kProteins},
    {"merge", DefineMerge, kProteins},
    {"fetch", DefineFetch, kModels},
    {"inspect", DefineInspect, kModels},
    {"serve", DefineServe, kModels},
    // Only the benchmarks start these two.
    {"loader", DefineLoader, ""},
    {"device-ceiling", DefineDeviceCeiling, ""},
});

std::string ExitCodes(std::string_view success, std::string_view failure) {
  return absl::StrCat(
      "  0  ", success, "\n",
      failure.empty() ? "" : absl::StrCat("  1  ", failure, "\n"),
      "  2  bad usage or bad input\n"
      "  3  incomplete: something that it needs is missing, or it was "
      "interrupted\n"
      "  4  esmark itself failed, or could not write its output\n");
}

// A repeated flag takes its last value, but a user may have meant both models.
void WarnOfSeveralModels(const CLI::App& command) {
  const CLI::Option* option = command.get_option_no_throw("--model");
  if (option == nullptr || option->count() < 2) return;
  std::cerr
      << "warning: --model is given more than once, and only the last counts: "
      << Printable(option->results().back()) << "\n";
}

absl::StatusOr<int> RunCommand(int argc, char** argv) {
  CLI::App app("Tells whether a machine computes ESM correctly, and how fast",
               "esmark");
  app.set_version_flag("--version", "esmark " + EsmarkCommit());
  app.require_subcommand(0, 1);
  app.footer("Start with: esmark qualify");
  app.formatter(NewHelpFormatter(
      ExitCodes("done, and any verdict is a pass", "a verdict is a failure")));
  app.failure_message(DescribeUsageError);
  std::map<const CLI::App*, Action> actions;
  for (const Command& each : kCommands) {
    CLI::App* command = app.add_subcommand(each.name)->group(each.group);
    command->formatter(NewHelpFormatter(ExitCodes(each.success, each.failure)));
    actions[command] = each.define(*command);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitPass : kExitBadInput;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kExitBadInput;
  }
  WarnOfSeveralModels(*app.get_subcommands().front());
  EnterCallersFolder();
  return actions.at(app.get_subcommands().front())();
}

absl::StatusOr<int> Main(int argc, char** argv) {
  // With these signals ignored, a failed write returns an ordinary error, and
  // the usual cleanup runs.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  ABSL_ASSIGN_OR_RETURN(const int code, RunCommand(argc, argv));
  if (!std::cout.flush())
    return absl::InternalError("cannot write to standard output");
  return code;
}

}  // namespace

std::string EsmarkCommit() {
  return std::string(absl::StripAsciiWhitespace(StampFiles().at("commit.txt")));
}

}  // namespace esmark::internal::cli

int main(int argc, char** argv) try {
  return esmark::internal::cli::ExitCodeOrComplain(
      esmark::internal::cli::Main(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "esmark: internal error: " << error.what() << "\n";
  return esmark::internal::cli::kExitInternal;
}
