#include "hw/gpu/monitor.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace esmark::internal {
namespace {

constexpr std::chrono::milliseconds kReadingInterval(100);

constexpr auto kReasonNames = std::to_array<std::pair<uint64_t, const char*>>({
    {kApplicationClocks, "application clocks"},
    {kPowerCap, "power cap"},
    {kHardwareSlowdown, "hardware slowdown"},
    {kSyncBoost, "sync boost"},
    {kSoftwareThermal, "software thermal slowdown"},
    {kHardwareThermal, "hardware thermal slowdown"},
    {kPowerBrake, "power brake"},
    {kDisplayClocks, "display clocks"},
});

// Raises the record's `counter` to `value` if that is higher, and returns the
// increase.
double KeepHighest(const char* counter, std::optional<double> value,
                   GpuRecord& record) {
  if (!value) return 0;
  double& highest = record.counters[counter];
  const double rise = std::max(*value - highest, 0.0);
  highest = std::max(highest, *value);
  return rise;
}

std::optional<double> Increase(std::optional<double> first,
                               std::optional<double> now) {
  return first && now ? std::optional(*now - *first) : std::nullopt;
}

}  // namespace

void GpuActivity::Add(const GpuActivity& before, const GpuActivity& after) {
  using A = GpuActivity;
  for (double A::* total :
       {&A::readings, &A::clock_mhz, &A::power_capped, &A::too_hot,
        &A::slowed_by_hardware, &A::thermal_throttle_seconds})
    this->*total += after.*total - before.*total;
}

GpuMonitor::~GpuMonitor() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  if (reader_.joinable()) reader_.join();
}

absl::Status GpuMonitor::Watch(int index) {
  const std::lock_guard lock(mutex_);
  if (gpus_.contains(index)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<NvmlGpu> nvml, NvmlGpu::Open(index));
  WatchedGpu& gpu = gpus_[index];
  gpu.record = {.device = absl::StrCat("cuda:", index),
                .name = nvml->ReadName(),
                .pci_bus = nvml->pci_bus(),
                .compute_mode = nvml->ReadComputeMode(),
                .reports_xids = nvml->reports_xids()};
  gpu.first = nvml->Read();
  gpu.nvml = std::move(nvml);
  if (!reader_.joinable())
    reader_ = std::thread([this] { ReadUntilStopped(); });
  return absl::OkStatus();
}

int GpuMonitor::CountOtherProcesses() {
  const std::lock_guard lock(mutex_);
  int most = 0;
  for (auto& [index, gpu] : gpus_) {
    const std::optional<int> count = gpu.nvml->CountComputeProcesses();
    KeepHighest("other_processes", count, gpu.record);
    most = std::max(most, count.value_or(0));
  }
  return most;
}

GpuActivity GpuMonitor::ReadActivity() {
  const std::lock_guard lock(mutex_);
  ReadAll();
  return activity_;
}

std::vector<GpuRecord> GpuMonitor::ReadRecords() {
  const std::lock_guard lock(mutex_);
  ReadAll();
  std::vector<GpuRecord> records;
  records.reserve(gpus_.size());
  for (const auto& [index, gpu] : gpus_) records.push_back(gpu.record);
  return records;
}

std::map<std::string, double> GpuMonitor::ReadJoules() {
  const std::lock_guard lock(mutex_);
  std::map<std::string, double> joules;
  for (const auto& [index, gpu] : gpus_)
    joules[gpu.record.device] = gpu.nvml->ReadJoules().value_or(NAN);
  return joules;
}

void GpuMonitor::ReadUntilStopped() {
  std::unique_lock lock(mutex_);
  while (!stop_.wait_for(lock, kReadingInterval, [this] { return stopping_; }))
    ReadAll();
}

void GpuMonitor::ReadAll() {
  for (auto& [index, gpu] : gpus_) {
    auto& [nvml, first, record] = gpu;
    const GpuReading now = nvml->Read();
    record.xids.merge(nvml->TakeXids());
    record.lost = nvml->lost();
    for (const auto& [bit, name] : kReasonNames) {
      if ((now.throttle_reasons & bit) != 0)
        record.throttle_reasons.insert(name);
    }
    KeepHighest("highest_clock_mhz", now.clock_mhz, record);
    KeepHighest("max_clock_mhz", now.max_clock_mhz, record);
    KeepHighest("memory_clock_mhz", now.memory_clock_mhz, record);
    KeepHighest("highest_celsius", now.celsius, record);
    KeepHighest("highest_watts", now.watts, record);
    KeepHighest("power_limit_watts", now.power_limit_watts, record);
    KeepHighest("corrected_ecc_errors",
                Increase(first.corrected_ecc_errors, now.corrected_ecc_errors),
                record);
    KeepHighest(
        "uncorrected_ecc_errors",
        Increase(first.uncorrected_ecc_errors, now.uncorrected_ecc_errors),
        record);
    activity_.thermal_throttle_seconds += KeepHighest(
        "thermal_throttle_seconds",
        Increase(first.thermal_throttle_seconds, now.thermal_throttle_seconds),
        record);

    const auto count = [&](uint64_t reasons) {
      return (now.throttle_reasons & reasons) != 0 ? 1 : 0;
    };
    ++activity_.readings;
    activity_.clock_mhz += now.clock_mhz.value_or(0);
    activity_.power_capped += count(kPowerCap);
    activity_.too_hot += count(kSoftwareThermal | kHardwareThermal);
    activity_.slowed_by_hardware += count(kHardwareSlowdown | kPowerBrake);
  }
}

}  // namespace esmark::internal
