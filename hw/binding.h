// Binds threads to CPUs. Every affinity mask is read back after it is set,
// since a system may accept a mask and then ignore it.

#ifndef ESMARK_HW_BINDING_H_
#define ESMARK_HW_BINDING_H_

#include <sys/types.h>

#include "absl/status/status.h"
#include "result/machine.h"

namespace esmark::internal {

// Returns whether threads can be bound. They cannot on macOS, or when hwloc has
// been told to describe another machine.
bool CanBind();

// These return the affinity mask of the calling thread, and the union of the
// masks of all threads of a process. The result is empty unless CanBind().
CpuSet CpusOfThisThread();
CpuSet CpusOfProcess(pid_t pid);

// These bind the calling thread, or a process and its descendants, to `cpus`.
// They return Unimplemented unless CanBind(), and Unavailable if the system
// does not grant exactly those CPUs.
absl::Status BindThisThread(const CpuSet& cpus);
absl::Status BindProcessTree(pid_t root, const CpuSet& cpus);

// Restores the calling thread's current affinity mask at the end of the scope.
class ScopedCpus {
 public:
  ScopedCpus() = default;
  ScopedCpus(const ScopedCpus&) = delete;
  ScopedCpus& operator=(const ScopedCpus&) = delete;
  ~ScopedCpus() { BindThisThread(cpus_).IgnoreError(); }

 private:
  const CpuSet cpus_ = CpusOfThisThread();
};

}  // namespace esmark::internal

#endif  // ESMARK_HW_BINDING_H_
