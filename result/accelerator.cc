#include "result/accelerator.h"

#include <array>

#include "absl/algorithm/container.h"

namespace esmark::internal {

bool IsHardwareXid(int xid) {
  // NVIDIA's device plug-in for Kubernetes treats these as application errors.
  constexpr std::array kProgramsXids = {13, 31, 43, 45, 68, 109};
  return !absl::c_linear_search(kProgramsXids, xid);
}

}  // namespace esmark::internal
