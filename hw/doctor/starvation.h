// Finds threads that are starved of CPU time, from a series of samples
// of a process tree.

#ifndef ESMARK_HW_DOCTOR_STARVATION_H_
#define ESMARK_HW_DOCTOR_STARVATION_H_

#include <sys/types.h>

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "hw/process.h"
#include "result/result.h"

namespace esmark::internal {

// Accumulates evidence of starvation over calls to Sample(). Its memory use
// does not grow with the number of samples.
class StarvationDetector {
 public:
  // The CPU resources that the tree could use if it were configured correctly.
  struct Allowance {
    CpuSet cpus;
    double quota = 0;  // Zero means no quota.
  };

  // A condition counts only after this many consecutive samples, because
  // workers often start on their parent's CPUs and then move.
  static constexpr int kMinConsecutiveSamples = 4;

  void Sample(absl::Span<const ProcessState> tree, const Allowance& allowance);

  // Returns the worst `worker-affinity` finding and the worst
  // `oversubscription` finding, where there are any.
  std::vector<Finding> findings() const;

 private:
  // Identifies a group of one parent's children: all of them, those with the
  // same command line, or those that have used substantial CPU time.
  using Family = std::pair<pid_t, std::string>;
  struct FamilyHistory {
    size_t most_workers = 0;
    int starved_samples = 0;
  };
  struct Worst {
    void Offer(double ratio, Finding candidate);

    double shortage = 0;
    Finding finding;
  };

  void SampleWorkers(absl::Span<const ProcessState> tree,
                     const Allowance& allowance);
  void SampleThreads(absl::Span<const ProcessState> tree,
                     const Allowance& allowance);

  std::map<Family, FamilyHistory> families_;
  std::map<pid_t, int> runnable_samples_;  // Consecutive, by thread id.
  Worst affinity_;
  Worst oversubscription_;
};

}  // namespace esmark::internal

#endif  // ESMARK_HW_DOCTOR_STARVATION_H_
