#include "libtorch/device/facts.h"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "ATen/DeviceAccelerator.h"
#include "ATen/ops/empty.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/process/dynamic_call.h"
#include "c10/core/Device.h"
#include "c10/util/Exception.h"
#include "libtorch/device/settings.h"

namespace esmark::internal::facts {
namespace {

using Facts = std::map<std::string, std::string>;

// Returns the result of `ask`, or nullopt if it throws. A device backend throws
// for any query that it does not support.
template <typename Ask>
std::optional<std::invoke_result_t<Ask>> IfSupportedByDevice(Ask ask) {
  try {
    return ask();
  } catch (const c10::Error&) {
    return std::nullopt;
  }
}

// Adds the device's name, PCI bus and driver version to `facts`. LibTorch
// exposes these only through headers that need the CUDA toolkit, so this calls
// the driver, which LibTorch has already loaded and initialized.
void AskCudaDriver(int index, Facts& facts) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto call = [driver](const char* name, auto... arguments) {
    return CallInLibrary(driver, name, arguments...) == 0;
  };
  constexpr int kRoom = 256;
  std::array<char, kRoom> text = {};
  if (int device = 0; call("cuDeviceGet", &device, index)) {
    if (call("cuDeviceGetName", text.data(), kRoom, device))
      facts["device_name"] = text.data();
    if (call("cuDeviceGetPCIBusId", text.data(), kRoom, device))
      facts["pci_bus"] = text.data();
  }
  if (int version = 0; call("cuDriverGetVersion", &version))
    facts["driver"] =
        absl::StrCat("CUDA ", version / 1000, ".", version % 1000 / 10);
  if (std::string release;
      std::ifstream("/sys/module/nvidia/version") >> release)
    absl::StrAppend(&facts["driver"], " (", release, ")");
}

}  // namespace

bool HasFp64(const std::string& device) {
  return IfSupportedByDevice([&] {
           return at::empty({1},
                            at::device(c10::Device(device)).dtype(at::kDouble));
         })
      .has_value();
}

Facts DescribeDevice(const std::string& device) {
  const c10::Device parsed(device);
  Facts facts = DescribeAcceleratorSettings();
  facts["device_name"] =
      c10::DeviceTypeName(parsed.type(), /*lower_case=*/true);
  facts["fp64"] = HasFp64(device) ? "yes" : "no";
  if (const auto memory = IfSupportedByDevice(
          [&] { return at::accelerator::getMemoryInfo(parsed.index()); })) {
    facts["device_memory"] = absl::StrFormat(
        "%.1f GiB", static_cast<double>(memory->second) * 0x1p-30);
  }
  if (parsed.is_cuda()) AskCudaDriver(parsed.index(), facts);
  return facts;
}

std::optional<int64_t> FreeBytes(const std::string& device) {
  return IfSupportedByDevice([&]() -> int64_t {
    return at::accelerator::getMemoryInfo(c10::Device(device).index()).first;
  });
}

std::optional<int64_t> PeakBytes(const std::string& device) {
  const c10::Device parsed(device);
  return IfSupportedByDevice([&] {
    return at::accelerator::getDeviceStats(parsed.index())
        .allocated_bytes.front()
        .peak;
  });
}

}  // namespace esmark::internal::facts
