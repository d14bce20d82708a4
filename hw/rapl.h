// The CPU's counters of energy (RAPL), through Linux's powercap files. This has
// met only made-up files.

#ifndef ESMARK_HW_RAPL_H_
#define ESMARK_HW_RAPL_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark {

// Counts the energy of all packages and their memory. Not thread-safe.
class RaplCounter {
 public:
  // Returns Unavailable, with the reason, unless all of them can be read.
  static absl::StatusOr<RaplCounter> Open(
      const std::filesystem::path& powercap = "/sys/class/powercap");

  // Such as "package-0" and "package-0/dram".
  std::vector<std::string> Domains() const;

  // Returns the joules since Open(), or NaN once a reading has failed. A
  // counter wraps after some minutes at full power, and two wraps cannot be
  // told from one. So call this at least once a minute.
  double ReadJoules();

 private:
  struct Zone {
    std::string name;
    std::filesystem::path counter;
    int64_t range = 0;  // These two are in microjoules.
    int64_t last = 0;
  };

  std::vector<Zone> zones_;
  double joules_ = 0;
};

}  // namespace esmark

#endif  // ESMARK_HW_RAPL_H_
