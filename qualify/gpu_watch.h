#ifndef ESMARK_QUALIFY_GPU_WATCH_H_
#define ESMARK_QUALIFY_GPU_WATCH_H_

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hw/gpu/monitor.h"
#include "qualify/plan.h"
#include "result/result.h"

namespace esmark::internal::qualify {

// Decides which GPUs a run monitors, and adds their health records to its
// result. Devices other than CUDA GPUs are ignored.
class GpuWatch {
 public:
  // Watches the GPUs that `steps` will use. Call it before any subject starts.
  // Returns InvalidArgument if `run` has several subjects, and a GPU admits
  // only one process.
  absl::Status Start(const Result& run, absl::Span<const Step> steps);

  // Also watches the GPUs that a device map has assigned to `subject`.
  void WatchDevicesOf(const SubjectRecord& subject);

  GpuMonitor& monitor() { return monitor_; }

  // Adds the GPUs' records to `run`, and a warning if one could not be
  // monitored. Call it once all subjects have exited.
  void Finish(Result& run);

 private:
  void Watch(const std::string& device);

  GpuMonitor monitor_;
  absl::Status first_failure_;
};

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_GPU_WATCH_H_
