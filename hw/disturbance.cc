#include "hw/disturbance.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "hw/cgroup.h"
#include "hw/process.h"

namespace esmark::internal {
namespace {

void ReadCpus(const CpuSet& cpus, Disturbance& totals) {
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  std::ifstream statistics("/proc/stat");
  for (std::string line;
       std::getline(statistics, line) && line.starts_with("cpu");) {
    std::istringstream fields(line);
    std::string name;
    std::array<double, 8> ticks = {};
    fields >> name;
    for (double& each : ticks) fields >> each;
    if (int cpu = 0;
        !absl::SimpleAtoi(name.substr(3), &cpu) || !cpus.contains(cpu))
      continue;
    const auto [user, nice, system, idle, input, interrupts, soft_interrupts,
                stolen] = ticks;
    const double busy = user + nice + system + interrupts + soft_interrupts;
    totals.busy_seconds += busy / ticks_per_second;
    totals.stolen_seconds += stolen / ticks_per_second;
    totals.cpu_seconds += (busy + idle + input + stolen) / ticks_per_second;
    double thermal_throttle_events = 0;
    std::ifstream(absl::StrCat("/sys/devices/system/cpu/", name,
                               "/thermal_throttle/core_throttle_count")) >>
        thermal_throttle_events;
    totals.thermal_throttle_events += thermal_throttle_events;
  }
}

}  // namespace

Disturbance Disturbance::Read(absl::Span<const pid_t> pids) {
  const pid_t self = getpid();
  if (pids.empty()) pids = {&self, 1};
  Disturbance totals = {.throttled_seconds = ThrottledSeconds({pids.front()})};
  CpuSet cpus;
  for (ProcessState& process : ReadProcesses(pids)) {
    for (ThreadState& thread : process.threads) {
      totals.running_seconds += thread.running_seconds;
      totals.waiting_seconds += thread.waiting_seconds;
      totals.preemptions += static_cast<double>(thread.preemptions);
      cpus.merge(thread.cpus);
    }
  }
  ReadCpus(cpus, totals);
  return totals;
}

void Disturbance::Add(const Disturbance& before, const Disturbance& after) {
  using D = Disturbance;
  for (double D::* total :
       {&D::running_seconds, &D::waiting_seconds, &D::preemptions,
        &D::throttled_seconds, &D::cpu_seconds, &D::busy_seconds,
        &D::stolen_seconds, &D::thermal_throttle_events}) {
    // A total can fall, because a thread that exits is no longer counted.
    this->*total += std::max(0.0, after.*total - before.*total);
  }
}

}  // namespace esmark::internal
