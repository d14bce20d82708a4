// A fake of NVIDIA's libcuda.so.1 and libnvidia-ml.so.1, for tests.
//
// It has one GPU for each file $ESMARK_FAKE_GPUS/N, where N is the CUDA index.
// Each line of the file holds a name and a number. A later line overrides an
// earlier one, so a test changes a GPU by appending to its file. A query for a
// name that is absent returns "not supported". Each line "xid N" is one Xid
// error event.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

enum Status {
  kSuccess = 0,
  kNotSupported = 3,
  kInsufficientSize = 7,
  kTimeout = 10,
  kGpuIsLost = 15,
  kInvalidDevice = 101,
};

// A GPU's handle points at its index.
using Gpu = int;

struct EventSet {
  Gpu gpu = 0;
  size_t delivered = 0;
};

// As in nvml.h.
struct Event {
  const void* gpu;
  uint64_t type;
  uint64_t data;
};

// PCI bus numbers fall as CUDA indices rise, so that the two orders differ.
constexpr int kHighestBus = 9;
constexpr std::array<Gpu, 4> kGpus = {0, 1, 2, 3};

std::map<std::string, std::vector<uint64_t>> StateOf(int index) {
  const char* folder = std::getenv("ESMARK_FAKE_GPUS");
  std::ifstream file(std::string(folder != nullptr ? folder : "") + "/" +
                     std::to_string(index));
  std::map<std::string, std::vector<uint64_t>> state;
  std::string name;
  for (uint64_t value = 0; file >> name >> value;) state[name].push_back(value);
  return state;
}

template <typename Value>
int Report(const void* gpu, const char* name, Value* value) {
  const auto state = StateOf(*static_cast<const Gpu*>(gpu));
  if (state.contains("lost")) return kGpuIsLost;
  if (!state.contains(name)) return kNotSupported;
  *value = static_cast<Value>(state.at(name).back());
  return kSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)
extern "C" {

int cuInit(uint32_t /*flags*/) { return kSuccess; }

int cuDeviceGet(int* device, int index) {
  *device = index;
  return StateOf(index).empty() ? kInvalidDevice : kSuccess;
}

int cuDeviceGetPCIBusId(char* text, int room, int device) {
  std::snprintf(text, room, "0000:0%d:00.0", kHighestBus - device);
  return kSuccess;
}

int nvmlInit_v2() { return kSuccess; }
int nvmlShutdown() { return kSuccess; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus, const void** gpu) {
  *gpu = &kGpus.at(kHighestBus - (bus[std::strlen("0000:0")] - '0'));
  return kSuccess;
}

int nvmlDeviceGetName(const void* /*gpu*/, char* text, uint32_t room) {
  std::snprintf(text, room, "Fake H100");
  return kSuccess;
}

int nvmlDeviceGetComputeMode(const void* gpu, uint32_t* mode) {
  return Report(gpu, "compute_mode", mode);
}

int nvmlDeviceGetClockInfo(const void* gpu, int clock, uint32_t* mhz) {
  return Report(gpu, clock == 2 ? "memory_clock" : "clock", mhz);
}

int nvmlDeviceGetMaxClockInfo(const void* gpu, int /*clock*/, uint32_t* mhz) {
  return Report(gpu, "max_clock", mhz);
}

int nvmlDeviceGetTemperature(const void* gpu, int /*sensor*/,
                             uint32_t* celsius) {
  return Report(gpu, "celsius", celsius);
}

int nvmlDeviceGetPowerUsage(const void* gpu, uint32_t* milliwatts) {
  return Report(gpu, "milliwatts", milliwatts);
}

int nvmlDeviceGetTotalEnergyConsumption(const void* gpu,
                                        uint64_t* millijoules) {
  return Report(gpu, "millijoules", millijoules);
}

int nvmlDeviceGetEnforcedPowerLimit(const void* gpu, uint32_t* milliwatts) {
  return Report(gpu, "limit_milliwatts", milliwatts);
}

// The fake imitates an older driver, which lacks this function's newer name.
int nvmlDeviceGetCurrentClocksThrottleReasons(const void* gpu, uint64_t* bits) {
  return Report(gpu, "reasons", bits);
}

int nvmlDeviceGetViolationStatus(const void* gpu, int policy, uint64_t* times) {
  return Report(gpu, policy == 1 ? "thermal_ns" : "power_ns", &times[1]);
}

int nvmlDeviceGetTotalEccErrors(const void* gpu, int kind, int /*period*/,
                                uint64_t* count) {
  return Report(gpu, kind == 0 ? "corrected" : "uncorrected", count);
}

int nvmlDeviceGetComputeRunningProcesses_v3(const void* gpu, uint32_t* count,
                                            void* /*descriptions*/) {
  const int status = Report(gpu, "processes", count);
  return status == kSuccess && *count > 0 ? kInsufficientSize : status;
}

int nvmlEventSetCreate(void** events) {
  *events = new EventSet;
  return kSuccess;
}

int nvmlEventSetFree(void* events) {
  delete static_cast<EventSet*>(events);
  return kSuccess;
}

int nvmlDeviceRegisterEvents(const void* gpu, uint64_t /*types*/,
                             void* events) {
  *static_cast<EventSet*>(events) = {
      *static_cast<const Gpu*>(gpu),
      StateOf(*static_cast<const Gpu*>(gpu))["xid"].size()};
  return kSuccess;
}

int nvmlEventSetWait_v2(void* events, void* event, uint32_t /*timeout*/) {
  auto& [gpu, delivered] = *static_cast<EventSet*>(events);
  const std::vector<uint64_t> xids = StateOf(gpu)["xid"];
  if (delivered == xids.size()) return kTimeout;
  *static_cast<Event*>(event) = {&kGpus.at(gpu), 0x8, xids[delivered++]};
  return kSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
