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

namespace esmark {

// Running totals over all readings of all watched GPUs.
struct GpuActivity {
  // Adds what happened between two moments.
  void Add(const GpuActivity& before, const GpuActivity& after);

  double readings = 0;
  double clock_mhz = 0;  // The sum over the readings.
  // How many readings found the clocks held down, and by what.
  double power_capped = 0;
  double too_hot = 0;
  double slowed_by_hardware = 0;
  // The driver's own total, which misses nothing between two readings.
  double thermal_throttle_seconds = 0;
};

// Watches the NVIDIA GPUs of one run, and reads each ten times a second. It
// does nothing until it is given one. All methods are thread-safe.
class GpuMonitor {
 public:
  GpuMonitor() = default;
  GpuMonitor(const GpuMonitor&) = delete;
  GpuMonitor& operator=(const GpuMonitor&) = delete;
  ~GpuMonitor();

  // Watches cuda:`index` from now on, unless it already does. Returns
  // Unavailable if there is no such GPU, or no NVML.
  absl::Status Watch(int index);

  // Returns the most processes that compute on one GPU, and keeps that for its
  // record. Call it only while no process of ours has one: in a container,
  // NVML's process ids cannot be matched with ours.
  int CountOtherProcesses();

  // Both read the GPUs once more.
  GpuActivity ReadActivity();
  std::vector<GpuRecord> ReadRecords();

  // Returns the running total of each GPU by its name, such as "cuda:0". It is
  // NaN for one that does not tell.
  std::map<std::string, double> ReadJoules();

 private:
  struct WatchedGpu {
    std::unique_ptr<NvmlGpu> nvml;
    GpuReading first;
    GpuRecord record;
  };

  void ReadUntilStopped();
  void ReadAll();  // `mutex_` must be held.

  std::mutex mutex_;  // Guards the three below.
  std::map<int, WatchedGpu> gpus_;
  GpuActivity activity_;
  bool stopping_ = false;
  std::condition_variable stop_;
  std::thread reader_;
};

}  // namespace esmark

#endif  // ESMARK_HW_GPU_MONITOR_H_
