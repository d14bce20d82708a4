// Records of the accelerators that a run used: their peak rates and health.

#ifndef ESMARK_RESULT_ACCELERATOR_H_
#define ESMARK_RESULT_ACCELERATOR_H_

#include <map>
#include <set>
#include <string>

#include "result/number_format.h"

namespace esmark::internal {

// The ceiling (measured peak rates) of the device under test, independent of
// any model. All rates are per second.
struct DeviceCeiling {
  NumberFormat precision;  // Of the matmul.
  double matmul_operations = 0;
  double memory_bytes_moved = 0;
  double host_to_device_bytes = 0;
};

// What NVML reported about one NVIDIA GPU during a run. docs/formats.md lists
// the counters. A counter that the GPU does not offer is absent.
struct GpuRecord {
  std::string device;  // Such as "cuda:0".
  std::string name;
  std::string pci_bus;
  std::string compute_mode;  // Such as "default" or "exclusive-process".
  std::map<std::string, double> counters;
  std::set<std::string> throttle_reasons;  // All that were seen.
  bool reports_xids = false;
  std::set<int> xids;  // The driver's error codes.
  bool lost = false;   // Whether it stopped answering.
};

// Returns whether an Xid error indicates a hardware fault rather than a bug in
// a program.
bool IsHardwareXid(int xid);

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_ACCELERATOR_H_
