// Finds threads that want a CPU and cannot have one, in a series of looks at a
// process tree.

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

namespace esmark {

// Its memory does not grow with the number of looks.
class StarvationDetector {
 public:
  // What the tree could use if nothing within it were amiss.
  struct Allowance {
    CpuSet cpus;
    double quota = 0;  // Zero is none.
  };

  // A state counts once it has lasted: workers often start on their parent's
  // CPUs, and then move.
  static constexpr int kLooksToLast = 4;

  void Look(absl::Span<const ProcessState> tree, const Allowance& allowance);

  // The worst case of `worker-affinity`, and of `oversubscription`.
  std::vector<Finding> findings() const;

 private:
  // A parent's children: all of them, those with one command, or those that
  // work.
  using Family = std::pair<pid_t, std::string>;
  struct FamilyHistory {
    size_t most_workers = 0;
    int starved_looks = 0;
  };
  struct Worst {
    void Offer(double ratio, Finding candidate);

    double shortage = 0;
    Finding finding;
  };

  void LookAtWorkers(absl::Span<const ProcessState> tree,
                     const Allowance& allowance);
  void LookAtThreads(absl::Span<const ProcessState> tree,
                     const Allowance& allowance);

  std::map<Family, FamilyHistory> families_;
  std::map<pid_t, int> runnable_looks_;  // In a row, by thread.
  Worst affinity_;
  Worst oversubscription_;
};

}  // namespace esmark

#endif  // ESMARK_HW_DOCTOR_STARVATION_H_
