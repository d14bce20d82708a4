#include "subject/program.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/subprocess.h"
#include "subject/adapters/adapter_files.h"

namespace esmark {
namespace {

constexpr std::string_view kAdapterSuffix = "_adapter.py";

// Adapters are part of this binary, so that it needs no files beside it.
absl::StatusOr<Program> Adapter(const std::string& name,
                                const std::string& python) {
  ABSL_ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  for (const auto& [file, contents] : AdapterFiles()) {
    ABSL_RETURN_IF_ERROR(WriteFileAtomically(folder.path() / file, contents));
  }
  const std::string script = folder.path() / absl::StrCat(name, kAdapterSuffix);
  return Program{
      name, {python, script}, std::make_shared<TempFolder>(std::move(folder))};
}

}  // namespace

absl::StatusOr<Program> FindProgram(std::string_view subject,
                                    const SubjectOptions& options,
                                    const std::filesystem::path& esmark) {
  if (subject.empty() || subject == "esmark") {
    Program program = {"esmark",
                       {esmark, "serve", "--backend", options.engine.backend}};
    if (!options.engine.isa.empty()) {
      program.command.insert(program.command.end(),
                             {"--isa", options.engine.isa});
    }
    return program;
  }
  if (subject.starts_with("cmd:")) {
    ABSL_ASSIGN_OR_RETURN(std::vector<std::string> command,
                          SplitCommandLine(subject.substr(4)));
    if (command.empty())
      return absl::InvalidArgumentError("cmd: needs a command line");
    return Program{std::string(subject), std::move(command)};
  }
  std::vector<std::string_view> names;
  for (const auto& [file, contents] : AdapterFiles()) {
    std::string_view name = file;
    if (!absl::ConsumeSuffix(&name, kAdapterSuffix)) continue;
    if (absl::EqualsIgnoreCase(name, subject))
      return Adapter(std::string(name), options.python);
    names.push_back(name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown subject \"", subject, "\"; use ",
                   absl::StrJoin(names, ", "), " or cmd:LINE"));
}

}  // namespace esmark
