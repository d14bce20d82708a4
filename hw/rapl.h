// Reads the CPU's energy counters (RAPL) through Linux's powercap files. This
// code has been tested only on fake files, never on real counters.

#ifndef ESMARK_HW_RAPL_H_
#define ESMARK_HW_RAPL_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark::internal {

// Counts the energy of all packages and their memory. Not thread-safe.
class RaplCounter {
 public:
  // Opens the counters. Returns Unavailable, with the reason, if there are none
  // or if any of them cannot be read.
  static absl::StatusOr<RaplCounter> Open(
      const std::filesystem::path& powercap = "/sys/class/powercap");

  // Returns the counters' names, such as "package-0" and "package-0/dram".
  std::vector<std::string> Domains() const;

  // Returns the joules since Open(), or NaN once a reading has failed. A
  // counter wraps after some minutes at full power, and two wraps cannot be
  // told from one. So call this at least once a minute.
  double ReadJoules();

 private:
  struct Zone {
    std::string name;
    std::filesystem::path counter;
    int64_t range = 0;  // `range` and `last` are in microjoules.
    int64_t last = 0;
  };

  std::vector<Zone> zones_;
  double joules_ = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_HW_RAPL_H_
