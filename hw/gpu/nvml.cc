#include "hw/gpu/nvml.h"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/dynamic_call.h"

namespace esmark::internal {
namespace {

// These constants and structures mirror NVIDIA's nvml.h, which comes only with
// the CUDA toolkit.
constexpr int kSuccess = 0;
constexpr int kInsufficientSize = 7;
constexpr int kGpuIsLost = 15;
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;
constexpr int kDieSensor = 0;
constexpr int kThermalPolicy = 1;
constexpr int kCorrected = 0;
constexpr int kUncorrected = 1;
constexpr int kSinceDriverLoaded = 0;
constexpr uint64_t kXidEvents = 0x8;

struct ViolationTime {
  uint64_t timestamp = 0;
  uint64_t nanoseconds = 0;
};

struct EventData {
  void* device = nullptr;
  uint64_t type = 0;
  uint64_t xid = 0;
  uint32_t gpu_instance = 0;
  uint32_t compute_instance = 0;
};

// The driver's libraries are never closed, since they start threads.
absl::StatusOr<void*> OpenDriverLibrary(const char* name) {
  if (void* library = dlopen(name, RTLD_LAZY)) return library;
  return absl::UnavailableError(dlerror());
}

absl::Status Require(void* library, const char* function, auto... arguments) {
  const int status = CallInLibrary(library, function, arguments...);
  if (status == kSuccess) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(function, " gave error ", status));
}

// Returns the PCI address of a CUDA device. The lookup honours
// CUDA_VISIBLE_DEVICES, which a subject inherits.
absl::StatusOr<std::string> PciBusOf(int cuda_index) {
  ABSL_ASSIGN_OR_RETURN(void* const cuda, OpenDriverLibrary("libcuda.so.1"));
  int device = 0;
  std::array<char, 32> bus = {};
  ABSL_RETURN_IF_ERROR(Require(cuda, "cuInit", 0u));
  ABSL_RETURN_IF_ERROR(Require(cuda, "cuDeviceGet", &device, cuda_index));
  ABSL_RETURN_IF_ERROR(Require(cuda, "cuDeviceGetPCIBusId", bus.data(),
                               static_cast<int>(bus.size()), device));
  return bus.data();
}

std::optional<double> Scaled(const auto& value, double factor) {
  if (!value) return std::nullopt;
  return static_cast<double>(*value) * factor;
}

}  // namespace

int NvmlGpu::Call(const char* function, auto... arguments) {
  const int status = CallInLibrary(nvml_, function, handle_, arguments...);
  lost_ |= status == kGpuIsLost;
  return status;
}

template <typename Value>
std::optional<Value> NvmlGpu::Get(const char* function, auto... arguments) {
  Value value = {};
  if (Call(function, arguments..., &value) != kSuccess) return std::nullopt;
  return value;
}

absl::StatusOr<std::unique_ptr<NvmlGpu>> NvmlGpu::Open(int cuda_index) {
  ABSL_ASSIGN_OR_RETURN(const std::string bus, PciBusOf(cuda_index));
  ABSL_ASSIGN_OR_RETURN(void* const nvml,
                        OpenDriverLibrary("libnvidia-ml.so.1"));
  ABSL_RETURN_IF_ERROR(Require(nvml, "nvmlInit_v2"));
  auto gpu = absl::WrapUnique(new NvmlGpu(nvml));
  gpu->pci_bus_ = bus;
  ABSL_RETURN_IF_ERROR(Require(nvml, "nvmlDeviceGetHandleByPciBusId_v2",
                               bus.c_str(), &gpu->handle_));
  gpu->reports_xids_ =
      CallInLibrary(nvml, "nvmlEventSetCreate", &gpu->events_) == kSuccess &&
      gpu->Call("nvmlDeviceRegisterEvents", kXidEvents, gpu->events_) ==
          kSuccess;
  return gpu;
}

NvmlGpu::~NvmlGpu() {
  if (events_ != nullptr) CallInLibrary(nvml_, "nvmlEventSetFree", events_);
  CallInLibrary(nvml_, "nvmlShutdown");
}

std::string NvmlGpu::ReadName() {
  std::array<char, 96> name = {};
  Call("nvmlDeviceGetName", name.data(), static_cast<uint32_t>(name.size()));
  return name.data();
}

std::string NvmlGpu::ReadComputeMode() {
  constexpr std::array kModes = {"default", "exclusive-thread", "prohibited",
                                 "exclusive-process"};
  const auto mode = Get<uint32_t>("nvmlDeviceGetComputeMode");
  return mode && *mode < kModes.size() ? kModes[*mode] : "";
}

std::optional<int> NvmlGpu::CountComputeProcesses() {
  // When it is given no buffer for the processes, NVML returns just their
  // count.
  uint32_t count = 0;
  const int status = Call("nvmlDeviceGetComputeRunningProcesses_v3", &count,
                          static_cast<void*>(nullptr));
  if (status != kSuccess && status != kInsufficientSize) return std::nullopt;
  return count;
}

GpuReading NvmlGpu::Read() {
  const auto number = [&](const char* function, auto... arguments) {
    return Scaled(Get<uint32_t>(function, arguments...), 1);
  };
  const auto ecc_errors = [&](int kind) {
    return Scaled(
        Get<uint64_t>("nvmlDeviceGetTotalEccErrors", kind, kSinceDriverLoaded),
        1);
  };
  GpuReading reading = {
      .clock_mhz = number("nvmlDeviceGetClockInfo", kSmClock),
      .max_clock_mhz = number("nvmlDeviceGetMaxClockInfo", kSmClock),
      .memory_clock_mhz = number("nvmlDeviceGetClockInfo", kMemoryClock),
      .celsius = number("nvmlDeviceGetTemperature", kDieSensor),
      .watts = Scaled(number("nvmlDeviceGetPowerUsage"), 1e-3),
      .power_limit_watts =
          Scaled(number("nvmlDeviceGetEnforcedPowerLimit"), 1e-3),
      .corrected_ecc_errors = ecc_errors(kCorrected),
      .uncorrected_ecc_errors = ecc_errors(kUncorrected)};
  // Older drivers have only the second name.
  auto reasons = Get<uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
  if (!reasons)
    reasons = Get<uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons");
  reading.throttle_reasons = reasons.value_or(0);
  if (const auto time =
          Get<ViolationTime>("nvmlDeviceGetViolationStatus", kThermalPolicy))
    reading.thermal_throttle_seconds =
        static_cast<double>(time->nanoseconds) * 1e-9;
  return reading;
}

std::optional<double> NvmlGpu::ReadJoules() {
  return Scaled(Get<uint64_t>("nvmlDeviceGetTotalEnergyConsumption"), 1e-3);
}

std::set<int> NvmlGpu::TakeXids() {
  // A failing GPU may send events endlessly.
  constexpr int kMostEvents = 1000;
  std::set<int> xids;
  for (int i = 0; reports_xids_ && i < kMostEvents; ++i) {
    EventData event;
    const int status = CallInLibrary(nvml_, "nvmlEventSetWait_v2", events_,
                                     &event, /*timeout=*/0u);
    lost_ |= status == kGpuIsLost;
    if (status != kSuccess) break;
    if (event.type == kXidEvents) xids.insert(static_cast<int>(event.xid));
  }
  return xids;
}

}  // namespace esmark::internal
