#include "qualify/gpu_watch.h"

#include <iterator>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "subject/devices.h"

namespace esmark::internal::qualify {

absl::Status GpuWatch::Start(const Result& run, absl::Span<const Step> steps) {
  Watch(run.settings.device);
  for (const Step& step : steps) {
    if (step.workload == nullptr || !step.workload->deployment.own_devices)
      continue;
    for (int i = 0; i < std::ssize(step.workload->deployment.engines); ++i)
      Watch(DeviceAt(run.settings.device, i));
  }
  monitor_.CountOtherProcesses();
  for (const GpuRecord& gpu : monitor_.ReadRecords()) {
    if (run.subjects.size() == 1 || !gpu.compute_mode.starts_with("exclusive"))
      continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "--vs keeps all subjects on the GPU to time them in alternating "
        "rounds, but ",
        gpu.device, " is in ", gpu.compute_mode,
        " mode and admits only one. Run each with --subject instead, or have "
        "an administrator run `nvidia-smi --compute-mode=DEFAULT --id=",
        gpu.pci_bus, "`"));
  }
  return absl::OkStatus();
}

void GpuWatch::WatchDevicesOf(const SubjectRecord& subject) {
  for (const std::string& device : DevicesOf(subject)) Watch(device);
}

void GpuWatch::Finish(Result& run) {
  monitor_.CountOtherProcesses();
  run.gpus = monitor_.ReadRecords();
  if (first_failure_.ok()) return;
  run.findings.push_back(
      {"no-nvml", Severity::kWarning,
       absl::StrCat("The GPU's health was not recorded: ",
                    first_failure_.message(), "."),
       "Throttling, ECC errors and Xid errors would have gone unseen. NVML "
       "comes with NVIDIA's driver; a container needs its `utility` "
       "capability."});
}

void GpuWatch::Watch(const std::string& device) {
  if (const std::optional<int> index = CudaIndexOf(device))
    first_failure_.Update(monitor_.Watch(*index));
}

}  // namespace esmark::internal::qualify
