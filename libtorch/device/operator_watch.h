#ifndef ESMARK_LIBTORCH_DEVICE_OPERATOR_WATCH_H_
#define ESMARK_LIBTORCH_DEVICE_OPERATOR_WATCH_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/device/fallbacks.h"

namespace esmark::internal {

// Records the LibTorch operators that this thread calls during the object's
// lifetime. A thread may have only one watch at a time. An operator counts as a
// CPU fallback if it copies a tensor from a device to the host. Copies that a
// device backend makes without going through LibTorch are not detected.
class OperatorWatch {
 public:
  OperatorWatch();
  OperatorWatch(const OperatorWatch&) = delete;
  OperatorWatch& operator=(const OperatorWatch&) = delete;
  ~OperatorWatch();

  const CpuFallbacks& fallbacks() const { return fallbacks_; }

  // Returns how often each operator was called directly, as opposed to by
  // another operator.
  const std::map<std::string, int>& calls() const { return calls_; }

  // Returns how often the caller read data back from a device, and so had to
  // wait for it.
  int reads() const { return reads_; }

 private:
  void Enter(std::string name, bool copies_to_host);

  uint64_t handle_;
  std::vector<std::string> stack_;
  CpuFallbacks fallbacks_;
  std::map<std::string, int> calls_;
  int reads_ = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_DEVICE_OPERATOR_WATCH_H_
