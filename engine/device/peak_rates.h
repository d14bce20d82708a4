#ifndef ESMARK_ENGINE_DEVICE_PEAK_RATES_H_
#define ESMARK_ENGINE_DEVICE_PEAK_RATES_H_

namespace esmark::internal {

// An accelerator's measured peak rates, independent of any model. All are per
// second.
struct PeakRates {
  double matmul_operations = 0;
  double memory_bytes = 0;  // Read and written, in a copy on the device.
  double host_to_device_bytes = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_DEVICE_PEAK_RATES_H_
