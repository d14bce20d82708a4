#ifndef ESMARK_HW_GPU_MONITOR_H_
#define ESMARK_HW_GPU_MONITOR_H_

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "hw/gpu/nvml.h"
#include "result/accelerator.h"

namespace esmark::internal {

// Running totals over all readings of all watched GPUs.
struct GpuActivity {
  // Adds what happened between two moments.
  void Add(const GpuActivity& before, const GpuActivity& after);

  double readings = 0;
  double clock_mhz = 0;  // The sum over the readings.
  // How many readings found the clocks throttled, for each cause.
  double power_capped = 0;
  double too_hot = 0;
  double slowed_by_hardware = 0;
  // The driver counts this itself, so it includes throttling between readings.
  double thermal_throttle_seconds = 0;
};

// Watches the NVIDIA GPUs of one run, and reads each ten times a second. It
// does nothing until Watch() is called. All methods are thread-safe.
class GpuMonitor {
 public:
  GpuMonitor() = default;
  GpuMonitor(const GpuMonitor&) = delete;
  GpuMonitor& operator=(const GpuMonitor&) = delete;
  ~GpuMonitor();

  // Watches cuda:`index` from now on, unless it already does. Returns
  // Unavailable if there is no such GPU, or no NVML.
  absl::Status Watch(int index);

  // Returns the largest number of compute processes on any watched GPU, and
  // saves each GPU's count in its record. Call it only while none of our
  // processes is using a GPU: in a container, NVML's process ids cannot be
  // matched with ours.
  int CountOtherProcesses();

  // Both take a fresh reading of each GPU before they return.
  GpuActivity ReadActivity();
  std::vector<GpuRecord> ReadRecords();

  // Returns the energy that each GPU has used so far, keyed by device name,
  // such as "cuda:0". The value is NaN for a GPU that does not report energy.
  std::map<std::string, double> ReadJoules();

 private:
  struct WatchedGpu {
    std::unique_ptr<NvmlGpu> nvml;
    GpuReading first;
    GpuRecord record;
  };

  void ReadUntilStopped();
  void ReadAll();  // `mutex_` must be held.

  std::mutex mutex_;  // Guards the next three members.
  std::map<int, WatchedGpu> gpus_;
  GpuActivity activity_;
  bool stopping_ = false;
  std::condition_variable stop_;
  std::thread reader_;
};

}  // namespace esmark::internal

#endif  // ESMARK_HW_GPU_MONITOR_H_
