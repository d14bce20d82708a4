#include "subject/client/program.h"

#include <array>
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
#include "base/files/file.h"
#include "base/process/command_line.h"
#include "engine/kernels/cpu/isa.h"
#include "engine/module/loader.h"
#include "subject/adapters/adapter_files.h"

namespace esmark::internal {
namespace {

constexpr std::string_view kAdapterSuffix = "_adapter.py";

// Returns the environment variables that cap oneDNN, ATen and MKL at one of the
// engine's instruction sets.
std::vector<std::string> IsaCap(std::string_view isa) {
  struct Cap {
    std::string_view isa, onednn, aten, mkl;
  };
  constexpr auto kCaps = std::to_array<Cap>({
      {"baseline", "SSE41", "default", "SSE4_2"},
      {"avx2", "AVX2", "avx2", "AVX2"},
      {"avx512", "AVX512_CORE", "avx512", "AVX512"},
      {"avx512-vnni", "AVX512_CORE_VNNI", "avx512", "AVX512_E1"},
      {"avx512-bf16", "AVX512_CORE_BF16", "avx512", "AVX512_E3"},
  });
  for (const Cap& cap : kCaps) {
    if (!absl::EqualsIgnoreCase(cap.isa, isa)) continue;
    std::vector<std::string> variables = {
        absl::StrCat("ONEDNN_MAX_CPU_ISA=", cap.onednn),
        absl::StrCat("MKL_ENABLE_INSTRUCTIONS=", cap.mkl)};
    // ATen obeys this even on a CPU that lacks the instructions.
    if (cpu::FindIsa(isa).ok())
      variables.push_back(absl::StrCat("ATEN_CPU_CAPABILITY=", cap.aten));
    return variables;
  }
  return {};
}

// Writes the adapters to a temporary folder, and returns the program that runs
// the one called `name`. They are embedded in this binary so that it needs no
// files beside it.
absl::StatusOr<Program> Adapter(const std::string& name,
                                const SubjectOptions& options) {
  ABSL_ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  for (const auto& [file, contents] : AdapterFiles()) {
    ABSL_RETURN_IF_ERROR(WriteFileAtomically(folder.path() / file, contents));
  }
  const std::string script = folder.path() / absl::StrCat(name, kAdapterSuffix);
  return Program{name,
                 {options.python, script},
                 IsaCap(options.engine.isa),
                 std::make_shared<TempFolder>(std::move(folder))};
}

}  // namespace

Program OwnCommand(const std::string& name, const SubjectOptions& options,
                   const std::filesystem::path& esmark) {
  const EngineOptions& engine = options.engine;
  Program program = {
      "esmark", {esmark, name}, {"ESMARK_PYTHON=" + options.python}};
  // Passing LibTorch's folder saves the subject from calling Python to find it
  // each time it starts.
  const absl::StatusOr<const LibTorchInstallation*> libtorch =
      SelectedLibTorch();
  for (const auto& [flag, value] :
       {std::pair("--backend", engine.backend),
        {"--isa", engine.isa},
        {"--libtorch",
         libtorch.ok() ? (*libtorch)->folder.string() : engine.libtorch},
        {"--plugin", engine.plugin}}) {
    if (!value.empty())
      program.command.insert(program.command.end(), {flag, value});
  }
  return program;
}

absl::StatusOr<Program> FindProgram(std::string_view subject,
                                    const SubjectOptions& options,
                                    const std::filesystem::path& esmark) {
  // Reject only unknown names. An instruction set that this machine lacks is
  // still valid as a cap.
  if (absl::Status known = cpu::FindIsa(options.engine.isa).status();
      absl::IsInvalidArgument(known))
    return known;
  if (IsOurEngine(subject)) return OwnCommand("serve", options, esmark);
  if (subject.starts_with("cmd:")) {
    ABSL_ASSIGN_OR_RETURN(std::vector<std::string> command,
                          SplitCommandLine(subject.substr(4)));
    if (command.empty())
      return absl::InvalidArgumentError("cmd: needs a command line");
    return Program{std::string(subject), std::move(command),
                   IsaCap(options.engine.isa)};
  }
  std::vector<std::string_view> names;
  for (const auto& [file, contents] : AdapterFiles()) {
    std::string_view name = file;
    if (!absl::ConsumeSuffix(&name, kAdapterSuffix)) continue;
    if (absl::EqualsIgnoreCase(name, subject))
      return Adapter(std::string(name), options);
    names.push_back(name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown subject \"", subject, "\"; use esmark, ",
                   absl::StrJoin(names, ", "), " or cmd:LINE"));
}

}  // namespace esmark::internal
