// Queries the properties and memory use of a device, which must be present.
// Nothing here has run on CUDA or MPS.

#ifndef ESMARK_LIBTORCH_DEVICE_FACTS_H_
#define ESMARK_LIBTORCH_DEVICE_FACTS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace esmark::internal::facts {

bool HasFp64(const std::string& device);

// These implement the functions of the same names in engine/device/device.h.
std::map<std::string, std::string> DescribeDevice(const std::string& device);
std::optional<int64_t> FreeBytes(const std::string& device);
std::optional<int64_t> PeakBytes(const std::string& device);

}  // namespace esmark::internal::facts

#endif  // ESMARK_LIBTORCH_DEVICE_FACTS_H_
