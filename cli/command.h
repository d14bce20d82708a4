#ifndef ESMARK_CLI_COMMAND_H_
#define ESMARK_CLI_COMMAND_H_

#include <functional>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/status/statusor.h"
#include "result/result.h"

namespace esmark::internal::cli {

// Exit codes. docs/qualifying.md explains them.
inline constexpr int kExitPass = 0;
inline constexpr int kExitFail = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitIncomplete = 3;
inline constexpr int kExitInternal = 4;

inline int ExitCode(Verdict verdict) {
  if (verdict == Verdict::kPass) return kExitPass;
  return verdict == Verdict::kFail ? kExitFail : kExitIncomplete;
}

// Returns the exit code for two outcomes together. A failed verdict outranks
// everything else, and an error outranks an incomplete run.
int WorseExit(int one, int other);

// Returns the exit code in `outcome`. If it holds an error, prints that and
// returns the matching exit code.
int ExitCodeOrComplain(const absl::StatusOr<int>& outcome);

// Does a command's work once its flags are parsed, and returns the exit code.
using Action = std::function<absl::StatusOr<int>()>;

// Each of these adds its command's description and flags to `app`, and returns
// the action that runs the command.
Action DefineQualify(CLI::App& app);
Action DefineConform(CLI::App& app);
Action DefineBench(CLI::App& app);
Action DefineDoctor(CLI::App& app);
Action DefineCompare(CLI::App& app);
Action DefineReport(CLI::App& app);
Action DefineFleet(CLI::App& app);
Action DefineLoader(CLI::App& app);
Action DefineDeviceCeiling(CLI::App& app);
Action DefineVerify(CLI::App& app);
Action DefineInspect(CLI::App& app);
Action DefineFetch(CLI::App& app);
Action DefineEmbed(CLI::App& app);
Action DefineMerge(CLI::App& app);
Action DefineScore(CLI::App& app);
Action DefineLikelihood(CLI::App& app);
Action DefineContacts(CLI::App& app);
Action DefinePredict(CLI::App& app);
Action DefineServe(CLI::App& app);

// Returns the commit that this program was built from.
std::string EsmarkCommit();

}  // namespace esmark::internal::cli

#endif  // ESMARK_CLI_COMMAND_H_
