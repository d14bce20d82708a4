#ifndef ESMARK_LIBTORCH_DEVICE_OPERATOR_WATCH_H_
#define ESMARK_LIBTORCH_DEVICE_OPERATOR_WATCH_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/device/fallbacks.h"

namespace esmark {

// Follows the LibTorch operators that this thread calls while it lives, one
// watch at a time. An operator has fallen back if a tensor is copied from a
// device to the host within it. A back end that copies behind LibTorch's back
// is not seen.
class OperatorWatch {
 public:
  OperatorWatch();
  OperatorWatch(const OperatorWatch&) = delete;
  OperatorWatch& operator=(const OperatorWatch&) = delete;
  ~OperatorWatch();

  const CpuFallbacks& fallbacks() const { return fallbacks_; }

  // How often the caller itself asked for each operator.
  const std::map<std::string, int>& calls() const { return calls_; }

  // How often it asked for a device's data, and so had to wait for the device.
  int reads() const { return reads_; }

 private:
  void Enter(std::string name, bool copies_to_host);

  uint64_t handle_;
  std::vector<std::string> stack_;
  CpuFallbacks fallbacks_;
  std::map<std::string, int> calls_;
  int reads_ = 0;
};

}  // namespace esmark

#endif  // ESMARK_LIBTORCH_DEVICE_OPERATOR_WATCH_H_
