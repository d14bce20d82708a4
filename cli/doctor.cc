#include "hw/doctor/doctor.h"

#include <algorithm>
#include <iostream>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/process/interrupt.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "hw/machine.h"
#include "report/text/doctor_report.h"
#include "result/result_json.h"

namespace esmark::internal::cli {
namespace {

constexpr absl::Duration kProcessWatch = absl::Seconds(2);

struct DoctorFlags {
  bool json = false;
  int pid = 0;
  double seconds = 0;
  std::vector<std::string> command;
};

absl::StatusOr<DoctorReport> Examine(const DoctorFlags& flags) {
  const auto duration = [&](absl::Duration otherwise) {
    return flags.seconds > 0 ? absl::Seconds(flags.seconds) : otherwise;
  };
  if (flags.pid > 0) return ExamineProcess(flags.pid, duration(kProcessWatch));
  if (!flags.command.empty())
    return ExamineCommand(flags.command, duration(absl::InfiniteDuration()));
  return ExamineMachine();
}

}  // namespace

Action DefineDoctor(CLI::App& app) {
  app.description(
      "Finds what would disturb a benchmark here, or is starving a program's "
      "threads");
  app.footer(
      "A command follows --.\nExample: esmark doctor -- python train.py");
  auto flags = std::make_shared<DoctorFlags>();
  app.add_flag("--json", flags->json, "Print JSON");
  app.add_option("--pid", flags->pid, "Watch this process and its descendants")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()));
  AddDuration(
      app, "--for", flags->seconds,
      "How long to watch. Default: a process for 2s, and a command to its end");
  app.add_option("COMMAND", flags->command,
                 "After --: a command to start and watch")
      ->excludes("--pid")
      ->allow_extra_args();

  return [flags]() -> absl::StatusOr<int> {
    CatchInterrupts();
    ABSL_ASSIGN_OR_RETURN(const DoctorReport doctor_report, Examine(*flags));
    const MachineRecord machine = DescribeMachine();
    std::cout << (flags->json
                      ? SerializeFindings(machine, doctor_report.findings)
                      : report::RenderDoctorReport(machine, doctor_report));
    if (std::ranges::count(doctor_report.findings, Severity::kError,
                           &Finding::severity) > 0)
      return kExitFail;
    return doctor_report.complete ? kExitPass : kExitIncomplete;
  };
}

}  // namespace esmark::internal::cli
