#include <csignal>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "base/process/environment.h"
#include "base/text/printable.h"
#include "cli/command.h"
#include "cli/stamp_files.h"

namespace esmark {
namespace {

// A repeated flag takes its last value, but a user may have meant both models.
void WarnOfSeveralModels(const CLI::App& command) {
  const CLI::Option* option = command.get_option_no_throw("--model");
  if (option == nullptr || option->count() < 2) return;
  std::cerr
      << "warning: --model is given more than once, and only the last counts: "
      << Printable(option->results().back()) << "\n";
}

absl::StatusOr<int> RunCommand(int argc, char** argv) {
  CLI::App app("Tells whether a machine computes ESM correctly, and how fast.",
               "esmark");
  app.set_version_flag("--version", "esmark " + EsmarkCommit());
  app.require_subcommand(0, 1);
  app.footer("Start with: esmark qualify");
  // An example that was wrapped could not be pasted.
  app.get_formatter()->enable_footer_formatting(false);
  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, define] :
       {std::pair("qualify", &DefineQualify),
        {"conform", &DefineConform},
        {"bench", &DefineBench},
        {"doctor", &DefineDoctor},
        {"compare", &DefineCompare},
        {"report", &DefineReport},
        {"fleet", &DefineFleet},
        {"verify", &DefineVerify},
        {"inspect", &DefineInspect},
        {"fetch", &DefineFetch},
        {"embed", &DefineEmbed},
        {"merge", &DefineMerge},
        {"score", &DefineScore},
        {"likelihood", &DefineLikelihood},
        {"contacts", &DefineContacts},
        {"predict", &DefinePredict},
        {"serve", &DefineServe},
        {"loader", &DefineLoader},
        {"device-ceiling", &DefineDeviceCeiling}}) {
    CLI::App* command = app.add_subcommand(name);
    actions[command] = define(*command);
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
  // A failed write is then an error like any other, and is cleaned up after.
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

}  // namespace esmark

int main(int argc, char** argv) try {
  return esmark::ExitCodeOrComplain(esmark::Main(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "esmark: internal error: " << error.what() << "\n";
  return esmark::kExitInternal;
}
