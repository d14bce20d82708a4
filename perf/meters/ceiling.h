#ifndef ESMARK_PERF_METERS_CEILING_H_
#define ESMARK_PERF_METERS_CEILING_H_

#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/threads/thread_pool.h"
#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/precision.h"
#include "result/machine.h"

namespace esmark::internal::perf {

// Measures this CPU's ceiling, which is its peak FLOP/s. It times a
// multiply-add loop that works only on registers, with the instructions that
// the fast backend would use.
class Ceiling {
 public:
  // An empty `isa` selects the machine's best instruction set, and empty `cpus`
  // keep the caller's affinity mask. Returns Unimplemented if the precision
  // would run on a matrix unit.
  static absl::StatusOr<std::unique_ptr<Ceiling>> Create(
      Precision precision, std::string_view isa, int threads,
      const CpuSet& cpus = {});

  // Runs for about a tenth of a second, and returns operations per second.
  double Measure();

 private:
  Ceiling(const cpu::Kernels& kernels, int threads, CpuSet cpus)
      : kernels_(kernels), cpus_(std::move(cpus)), pool_(threads) {}

  const cpu::Kernels& kernels_;
  const CpuSet cpus_;
  ThreadPool pool_;
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_METERS_CEILING_H_
