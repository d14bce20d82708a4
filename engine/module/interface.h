// What the LibTorch module offers the engine. The module is a shared library
// that is built once for each minor release of LibTorch; see libtorch/.

#ifndef ESMARK_ENGINE_MODULE_INTERFACE_H_
#define ESMARK_ENGINE_MODULE_INTERFACE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/device/fallbacks.h"
#include "engine/device/peak_rates.h"
#include "engine/kernels/backend.h"
#include "engine/kernels/precision.h"

namespace esmark::internal {

enum class Dtype { kFp64, kFp32, kFp16, kBf16 };

// Returns the dtype that LibTorch's backends use to stay within the error
// budget of `precision`.
inline Dtype DtypeFor(Precision precision) {
  if (precision == Precision::kFp64) return Dtype::kFp64;
  if (EnginePrecision(precision) == Precision::kFp32) return Dtype::kFp32;
  // bf16 is also within the budgets of int8 and fp8.
  return precision == Precision::kFp16 ? Dtype::kFp16 : Dtype::kBf16;
}

struct TensorBackendOptions {
  enum class Kind { kReference, kAccelerator };

  Kind kind = Kind::kReference;
  std::string device = "cpu";
  Dtype dtype = Dtype::kFp32;
  int threads = 1;
};

// The engine's only way to call LibTorch. Device arguments are canonical names,
// as defined in engine/device/device.h. All methods are thread-safe.
class LibTorchModule {
 public:
  virtual ~LibTorchModule() = default;

  // Starts OpenMP's runtime, which may bind the calling thread to one core.
  virtual void StartOpenMp() const = 0;

  // Creates a backend. Returns Unimplemented if the device lacks the dtype.
  virtual absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
      const TensorBackendOptions& options) const = 0;

  // Whether a plug-in has registered an out-of-tree backend.
  virtual bool HasPlugin() const = 0;

  // Returns LibTorch's own name for a device type such as "cuda", or nullopt if
  // LibTorch does not know the type.
  virtual std::optional<std::string> FindDeviceKind(
      const std::string& name) const = 0;

  // These return the one type of accelerator that this LibTorch supports, and
  // how many of them the machine has.
  virtual std::optional<std::string> AcceleratorKind() const = 0;
  virtual int CountAccelerators() const = 0;

  // These implement the functions of the same names in engine/device/device.h.
  virtual std::optional<int64_t> FreeBytes(const std::string& device) const = 0;
  virtual std::optional<int64_t> PeakBytes(const std::string& device) const = 0;
  virtual std::map<std::string, std::string> DescribeDevice(
      const std::string& device) const = 0;
  virtual absl::StatusOr<PeakRates> MeasurePeakRates(const std::string& device,
                                                     Dtype dtype) const = 0;

  // Runs `work`, and returns the operators that fell back to the CPU during it.
  virtual CpuFallbacks WatchForFallbacks(
      absl::FunctionRef<void()> work) const = 0;
};

}  // namespace esmark::internal

// The module's entry points, which the loader looks up by name. The digest
// covers this interface and the module's sources. A module is used only if its
// digest equals the one compiled into the program.
extern "C" const char* EsmarkInterfaceDigest();
extern "C" const esmark::internal::LibTorchModule* EsmarkLibTorchModule();

#endif  // ESMARK_ENGINE_MODULE_INTERFACE_H_
