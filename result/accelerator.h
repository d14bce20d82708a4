// What the records of a run say of its accelerators.

#ifndef ESMARK_RESULT_ACCELERATOR_H_
#define ESMARK_RESULT_ACCELERATOR_H_

#include <string>

namespace esmark {

// The most that the device under test did in a second, apart from any model.
struct DeviceCeiling {
  std::string precision;  // Of the matmul.
  double matmul_operations = 0;
  double memory_bytes_moved = 0;
  double host_to_device_bytes = 0;
};

}  // namespace esmark

#endif  // ESMARK_RESULT_ACCELERATOR_H_
