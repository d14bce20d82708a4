#include "hw/binding.h"

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/process/spawn.h"
#include "hw/cpu_list.h"
#include "hw/hwloc_handles.h"
#include "hwloc.h"

namespace esmark::internal {
namespace {

absl::Status CannotBind() {
  return absl::UnimplementedError("this system cannot bind threads");
}

absl::Status CheckBound(const CpuSet& wanted, const CpuSet& actual) {
  if (actual == wanted) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "asked for CPUs ", FormatCpus(wanted), ", but got ", FormatCpus(actual)));
}

}  // namespace

bool CanBind() {
  hwloc_topology_t hwloc = SharedHwloc();
  return hwloc != nullptr && hwloc_topology_is_thissystem(hwloc) != 0 &&
         hwloc_topology_get_support(hwloc)->cpubind->set_thisthread_cpubind !=
             0;
}

CpuSet CpusOfThisThread() {
  const Bitmap bitmap = ToBitmap({});
  if (CanBind())
    hwloc_get_cpubind(SharedHwloc(), bitmap.get(), HWLOC_CPUBIND_THREAD);
  return ToCpuSet(bitmap.get());
}

CpuSet CpusOfProcess(pid_t pid) {
  const Bitmap bitmap = ToBitmap({});
  if (CanBind())
    hwloc_get_proc_cpubind(SharedHwloc(), pid, bitmap.get(),
                           HWLOC_CPUBIND_PROCESS);
  return ToCpuSet(bitmap.get());
}

absl::Status BindThisThread(const CpuSet& cpus) {
  if (!CanBind()) return CannotBind();
  hwloc_set_cpubind(SharedHwloc(), ToBitmap(cpus).get(), HWLOC_CPUBIND_THREAD);
  return CheckBound(cpus, CpusOfThisThread());
}

absl::Status BindProcessTree(pid_t root, const CpuSet& cpus) {
  if (!CanBind()) return CannotBind();
  CpuSet actual;
  for (const pid_t pid : ProcessTree(root)) {
    hwloc_set_proc_cpubind(SharedHwloc(), pid, ToBitmap(cpus).get(),
                           HWLOC_CPUBIND_PROCESS);
    actual.merge(CpusOfProcess(pid));
  }
  return CheckBound(cpus, actual);
}

}  // namespace esmark::internal
