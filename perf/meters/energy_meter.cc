#include "perf/meters/energy_meter.h"

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/statusor.h"
#include "base/stopwatch.h"

namespace esmark::internal::perf {
namespace {

// A GPU's energy counter is updated only every 20 to 100 ms.
constexpr std::chrono::seconds kLeastMeteredTime(1);
constexpr std::chrono::seconds kSettlingTime(1);
constexpr std::chrono::seconds kTimeBetweenReadings(20);

}  // namespace

EnergyMeter::EnergyMeter(absl::StatusOr<RaplCounter> rapl, GpuMonitor& gpus,
                         const std::string& device)
    : rapl_(std::move(rapl)), gpus_(gpus) {
  if (rapl_.ok()) {
    record_.domains = rapl_->Domains();
    reader_ = std::jthread(
        [this](const std::stop_token& stop) { ReadBeforeCountersWrap(stop); });
  } else {
    record_.unreadable.emplace_back(rapl_.status().message());
  }
  for (const auto& [gpu, joules] : gpus_.ReadJoules()) {
    if (std::isnan(joules)) {
      record_.unreadable.push_back(gpu + " has no counter of energy");
      continue;
    }
    metered_gpus_.push_back(gpu);
    record_.domains.push_back(gpu);
  }
  if (device != "cpu" && metered_gpus_.empty())
    record_ = {
        .unreadable = {device + " has no counter of energy that can be read"}};
  if (record_.domains.empty()) return;
  std::this_thread::sleep_for(kSettlingTime);
  const Stopwatch clock;
  const double before = ReadJoules();
  std::this_thread::sleep_for(kLeastMeteredTime);
  record_.idle_watts = (ReadJoules() - before) / clock.seconds();
}

double EnergyMeter::ReadJoules() {
  if (record_.domains.empty()) return NAN;
  const std::scoped_lock lock(mutex_);
  double joules = rapl_.ok() ? rapl_->ReadJoules() : 0;
  const std::map<std::string, double> gpus = gpus_.ReadJoules();
  for (const std::string& gpu : metered_gpus_) joules += gpus.at(gpu);
  return joules;
}

void EnergyMeter::ReadBeforeCountersWrap(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, kTimeBetweenReadings,
                           [&] { return stop.stop_requested(); }))
    rapl_->ReadJoules();
}

void AddEnergy(double joules, double seconds, double tokens,
               BenchmarkRecord& record) {
  // Some virtual machines have counters that never advance.
  if (joules > 0 && std::chrono::duration<double>(seconds) >= kLeastMeteredTime)
    record.counters["joules_per_million_tokens"] = 1e6 * joules / tokens;
}

}  // namespace esmark::internal::perf
