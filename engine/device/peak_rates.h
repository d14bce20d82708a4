#ifndef ESMARK_ENGINE_DEVICE_PEAK_RATES_H_
#define ESMARK_ENGINE_DEVICE_PEAK_RATES_H_

namespace esmark {

// The most that an accelerator does in a second, apart from any model.
struct PeakRates {
  double matmul_operations = 0;
  double memory_bytes = 0;  // Read and written, in a copy on the device.
  double host_to_device_bytes = 0;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_DEVICE_PEAK_RATES_H_
