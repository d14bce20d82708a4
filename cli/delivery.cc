#include "cli/delivery.h"

#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/process/interrupt.h"
#include "base/status.h"
#include "cli/command.h"
#include "qualify/bundle.h"
#include "qualify/devices.h"
#include "qualify/run.h"
#include "report/analysis/results.h"
#include "report/text/summary.h"
#include "subject/devices.h"

namespace esmark::internal::cli {
namespace {

namespace fs = std::filesystem;

fs::path DefaultFolder() {
  const std::string stem = absl::FormatTime("esmark-results/%Y%m%d-%H%M%S",
                                            absl::Now(), absl::UTCTimeZone());
  // The pid keeps runs that start within the same second apart.
  return absl::StrCat(stem, "-", getpid());
}

// Checks `folder` in advance, so that a long run does not end by failing to
// save its result.
absl::Status CheckWritable(const fs::path& folder) {
  fs::path existing = fs::absolute(folder);
  std::error_code error;
  while (!fs::exists(existing, error) && existing.has_relative_path())
    existing = existing.parent_path();
  if (fs::is_directory(existing, error) && access(existing.c_str(), W_OK) == 0)
    return absl::OkStatus();
  return CannotWrite(folder.native(),
                     existing.string() + " is not a writable folder");
}

absl::StatusOr<int> Deliver(const qualify::Bundle& bundle,
                            const fs::path& folder) {
  const absl::Status written = qualify::WriteBundle(bundle, folder);
  std::cout << report::RenderSummary(bundle.result);
  ABSL_RETURN_IF_ERROR(written);
  std::cout << "  report    " << (folder / qualify::kReportFile).string()
            << "\n";
  return ExitCode(bundle.result.verdict);
}

// Each device has a result folder of its own within `folder`.
fs::path FolderOf(const std::string& device, const fs::path& folder) {
  return folder / absl::StrReplaceAll(device, {{":", "-"}});
}

absl::StatusOr<int> RunEachDevice(qualify::RunRequest request,
                                  const fs::path& folder) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> devices,
                        ListDevices(request.options.engine));
  // Remove all old results, including those of devices that no longer exist.
  request.on_under_way = [&] {
    qualify::RemoveBundle(folder);
    for (const fs::path& each : report::FindResults(folder)) {
      const absl::StatusOr<Result> old = report::ReadResult(each);
      if (old.ok() && each == FolderOf(old->settings.device, folder))
        qualify::RemoveBundle(each);
    }
    for (const std::string& device : devices)
      qualify::MarkUnfinished(FolderOf(device, folder));
  };
  const std::vector<absl::StatusOr<qualify::Bundle>> bundles =
      qualify::RunOnDevices(request, devices);
  int worst = kExitPass;
  std::vector<std::string> verdicts;
  for (size_t i = 0; i < devices.size(); ++i) {
    const absl::StatusOr<int> code =
        bundles[i].ok() ? Deliver(*bundles[i], FolderOf(devices[i], folder))
                        : bundles[i].status();
    worst = WorseExit(worst, ExitCodeOrComplain(WithContext(devices[i], code)));
    if (bundles[i].ok())
      verdicts.push_back(
          absl::StrCat(devices[i], " ", Name(bundles[i]->result.verdict)));
  }
  if (!verdicts.empty())
    std::cout << "\nDevices: " << absl::StrJoin(verdicts, ", ") << "\n";
  return worst;
}

}  // namespace

absl::StatusOr<int> RunAndDeliver(qualify::RunRequest request,
                                  fs::path folder) {
  if (folder.empty()) folder = DefaultFolder();
  ABSL_RETURN_IF_ERROR(CheckWritable(folder));
  CatchInterrupts();
  if (NamesSeveralDevices(request.options.engine.device))
    return RunEachDevice(std::move(request), folder);
  request.on_under_way = [&folder] { qualify::MarkUnfinished(folder); };
  ABSL_ASSIGN_OR_RETURN(const qualify::Bundle bundle, qualify::Run(request));
  return Deliver(bundle, folder);
}

}  // namespace esmark::internal::cli
