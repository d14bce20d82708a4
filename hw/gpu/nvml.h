// Wraps NVIDIA's management library, NVML, which comes with the driver and is
// loaded at run time. This code has been tested only against a fake driver,
// never a real one.

#ifndef ESMARK_HW_GPU_NVML_H_
#define ESMARK_HW_GPU_NVML_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"

namespace esmark::internal {

// NVML's bits for why a GPU's clocks are low.
enum ThrottleReason : uint64_t {
  kApplicationClocks = 0x2,
  kPowerCap = 0x4,  // Normal under full load.
  kHardwareSlowdown = 0x8,
  kSyncBoost = 0x10,
  kSoftwareThermal = 0x20,
  kHardwareThermal = 0x40,
  kPowerBrake = 0x80,
  kDisplayClocks = 0x100,
};

// The state of a GPU at one moment. Values that it does not report are empty.
struct GpuReading {
  std::optional<double> clock_mhz;
  std::optional<double> max_clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> celsius;
  std::optional<double> watts;
  std::optional<double> power_limit_watts;
  uint64_t throttle_reasons = 0;
  // Totals since the driver was loaded.
  std::optional<double> thermal_throttle_seconds;
  std::optional<double> corrected_ecc_errors;
  std::optional<double> uncorrected_ecc_errors;
};

// Queries one GPU. This class creates no CUDA context, so it does not occupy a
// GPU that is in exclusive-process mode. Use it from one thread at a time.
class NvmlGpu {
 public:
  // Opens the GPU whose CUDA index is `cuda_index`. NVML numbers GPUs
  // differently, so the GPU is found by its PCI address. Returns Unavailable on
  // any failure.
  static absl::StatusOr<std::unique_ptr<NvmlGpu>> Open(int cuda_index);

  NvmlGpu(const NvmlGpu&) = delete;
  NvmlGpu& operator=(const NvmlGpu&) = delete;
  ~NvmlGpu();

  const std::string& pci_bus() const { return pci_bus_; }
  bool reports_xids() const { return reports_xids_; }

  // Returns whether any call has found that the GPU has fallen off the bus.
  bool lost() const { return lost_; }

  // These return an empty value if the GPU does not report one.
  std::string ReadName();
  std::string ReadComputeMode();
  std::optional<int> CountComputeProcesses();

  GpuReading Read();

  // Returns the energy used since the driver was loaded. GPUs before Volta do
  // not report it.
  std::optional<double> ReadJoules();

  // Returns the Xid errors since the last call, or since Open().
  std::set<int> TakeXids();

 private:
  explicit NvmlGpu(void* nvml) : nvml_(nvml) {}

  // Calls a function whose first argument is the GPU, and returns its status.
  int Call(const char* function, auto... arguments);

  // Calls such a function whose last argument receives a `Value`. Returns that
  // value, or nullopt on failure.
  template <typename Value>
  std::optional<Value> Get(const char* function, auto... arguments);

  void* const nvml_;
  void* handle_ = nullptr;
  void* events_ = nullptr;
  std::string pci_bus_;
  bool reports_xids_ = false;
  bool lost_ = false;
};

}  // namespace esmark::internal

#endif  // ESMARK_HW_GPU_NVML_H_
