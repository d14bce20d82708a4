// LibTorch's process-wide switches for accelerators.

#ifndef ESMARK_LIBTORCH_DEVICE_SETTINGS_H_
#define ESMARK_LIBTORCH_DEVICE_SETTINGS_H_

#include <map>
#include <string>

namespace esmark::internal {

// Turns off two defaults of LibTorch that would fail a healthy GPU:
//
// - cuBLAS may add up the parts of a split matmul in 16 bits, but the error
//   budgets assume fp32 accumulators.
// - From the H100 on, 16-bit attention goes to cuDNN first, which compiles its
//   kernels with libraries that only Python's `import torch` is sure to find.
void ApplyAcceleratorSettings();

// Returns the current values of the switches, for recording in results.
std::map<std::string, std::string> DescribeAcceleratorSettings();

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_DEVICE_SETTINGS_H_
