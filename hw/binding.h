// Binds threads to CPUs. Every mask that is set is read back, since a system
// may accept one and do nothing.

#ifndef ESMARK_HW_BINDING_H_
#define ESMARK_HW_BINDING_H_

#include <sys/types.h>

#include "absl/status/status.h"
#include "result/machine.h"

namespace esmark {

// False on macOS, and where hwloc is told to describe another machine.
bool CanBind();

// The masks of the calling thread, and of all threads of a process together.
// Empty where the system has none.
CpuSet CpusOfThisThread();
CpuSet CpusOfProcess(pid_t pid);

// Both are Unimplemented unless CanBind(), and Unavailable for CPUs that the
// system withholds.
absl::Status BindThisThread(const CpuSet& cpus);
absl::Status BindProcessTree(pid_t root, const CpuSet& cpus);

// Gives the calling thread its present mask back at the end of the scope.
class ScopedCpus {
 public:
  ScopedCpus() = default;
  ScopedCpus(const ScopedCpus&) = delete;
  ScopedCpus& operator=(const ScopedCpus&) = delete;
  ~ScopedCpus() { BindThisThread(cpus_).IgnoreError(); }

 private:
  const CpuSet cpus_ = CpusOfThisThread();
};

}  // namespace esmark

#endif  // ESMARK_HW_BINDING_H_
