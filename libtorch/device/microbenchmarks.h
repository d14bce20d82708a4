#ifndef ESMARK_LIBTORCH_DEVICE_MICROBENCHMARKS_H_
#define ESMARK_LIBTORCH_DEVICE_MICROBENCHMARKS_H_

#include "ATen/core/Tensor.h"
#include "engine/device/peak_rates.h"

namespace esmark::internal {

// Measures the peak matmul rate and the copy bandwidths of the device in
// `options`. Matmuls use the dtype in `options`. Problem sizes grow with the
// device's speed, so a slow device takes no longer than a fast one.
PeakRates RunMicrobenchmarks(const at::TensorOptions& options);

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_DEVICE_MICROBENCHMARKS_H_
