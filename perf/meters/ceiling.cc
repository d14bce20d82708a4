#include "perf/meters/ceiling.h"

#include <atomic>
#include <memory>
#include <string_view>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/stopwatch.h"
#include "engine/kernels/cpu/isa.h"
#include "hw/binding.h"

namespace esmark::internal::perf {
namespace {

// A task takes about half a millisecond, so no thread idles long at the end.
constexpr int kIterationsPerTask = 200'000;
constexpr int kTasksPerThread = 200;

}  // namespace

absl::StatusOr<std::unique_ptr<Ceiling>> Ceiling::Create(Precision precision,
                                                         std::string_view isa,
                                                         int threads,
                                                         const CpuSet& cpus) {
  ABSL_ASSIGN_OR_RETURN(const cpu::Isa* found, cpu::FindIsa(isa));
  ABSL_ASSIGN_OR_RETURN(const cpu::Format format, found->FormatFor(precision));
  if (format == cpu::Format::kBf16Matrices)
    return absl::UnimplementedError("there is no loop for a matrix unit");
  // The pool's threads inherit this thread's affinity mask.
  const ScopedCpus restored;
  if (!cpus.empty()) {
    ABSL_RETURN_IF_ERROR(BindThisThread(cpus));
  }
  return absl::WrapUnique(
      new Ceiling(found->KernelsFor(format), threads, cpus));
}

double Ceiling::Measure() {
  std::atomic<double> operations = 0;
  const ScopedCpus restored;
  if (!cpus_.empty()) BindThisThread(cpus_).IgnoreError();
  const Stopwatch clock;
  pool_.Run(kTasksPerThread * pool_.threads(),
            [&](int /*task*/, int /*thread*/) {
              operations += kernels_.MultiplyAddLoop(kIterationsPerTask);
            });
  return operations / clock.seconds();
}

}  // namespace esmark::internal::perf
