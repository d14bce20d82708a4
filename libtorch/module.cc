// Implements the interface in engine/module/interface.h.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ATen/DeviceAccelerator.h"
#include "ATen/Parallel.h"
#include "absl/base/no_destructor.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "c10/core/Device.h"
#include "c10/util/Exception.h"
#include "engine/module/interface.h"
#include "libtorch/accelerator/backend.h"
#include "libtorch/device/facts.h"
#include "libtorch/device/microbenchmarks.h"
#include "libtorch/device/operator_watch.h"
#include "libtorch/device/settings.h"
#include "libtorch/interface_digest.h"
#include "libtorch/reference/backend.h"
#include "libtorch/tensor_workspace.h"

namespace esmark::internal {
namespace {

at::ScalarType ScalarTypeOf(Dtype dtype) {
  if (dtype == Dtype::kFp64) return at::kDouble;
  if (dtype == Dtype::kFp32) return at::kFloat;
  return dtype == Dtype::kFp16 ? at::kHalf : at::kBFloat16;
}

at::TensorOptions TensorsOn(const std::string& device, Dtype dtype) {
  return at::device(c10::Device(device)).dtype(ScalarTypeOf(dtype));
}

std::string NameOfKind(c10::DeviceType kind) {
  return c10::DeviceTypeName(kind, /*lower_case=*/true);
}

class AtenModule final : public LibTorchModule {
 public:
  void StartOpenMp() const override { at::get_num_threads(); }

  absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
      const TensorBackendOptions& options) const override {
    if (options.dtype == Dtype::kFp64 && !facts::HasFp64(options.device))
      return absl::UnimplementedError(options.device + " has no fp64");
    const at::TensorOptions tensors = TensorsOn(options.device, options.dtype);
    if (!tensors.device().is_cpu()) ApplyAcceleratorSettings();
    if (options.kind == TensorBackendOptions::Kind::kReference) {
      return NewReferenceBackend(std::make_unique<ReferenceOperators>(tensors),
                                 options.threads);
    }
    return accelerator::NewBackend(
        tensors,
        tensors.device().is_cuda()
            ? accelerator::CudaKernels()
            : absl::Span<const accelerator::PackedKernel>(),
        options.threads);
  }

  bool HasPlugin() const override {
    return c10::is_privateuse1_backend_registered();
  }

  std::optional<std::string> FindDeviceKind(
      const std::string& name) const override {
    try {
      return NameOfKind(c10::Device(name).type());
    } catch (const c10::Error&) {
      return std::nullopt;
    }
  }

  std::optional<std::string> AcceleratorKind() const override {
    const std::optional<c10::DeviceType> kind =
        at::accelerator::getAccelerator();
    return kind ? std::optional(NameOfKind(*kind)) : std::nullopt;
  }

  int CountAccelerators() const override {
    return at::accelerator::deviceCount();
  }

  std::optional<int64_t> FreeBytes(const std::string& device) const override {
    return facts::FreeBytes(device);
  }

  std::optional<int64_t> PeakBytes(const std::string& device) const override {
    return facts::PeakBytes(device);
  }

  std::map<std::string, std::string> DescribeDevice(
      const std::string& device) const override {
    return facts::DescribeDevice(device);
  }

  absl::StatusOr<PeakRates> MeasurePeakRates(const std::string& device,
                                             Dtype dtype) const override {
    ApplyAcceleratorSettings();
    PeakRates rates;
    ABSL_RETURN_IF_ERROR(GuardLibTorch([&] {
      rates = RunMicrobenchmarks(TensorsOn(device, dtype));
      return absl::OkStatus();
    }));
    return rates;
  }

  CpuFallbacks WatchForFallbacks(
      absl::FunctionRef<void()> work) const override {
    OperatorWatch watch;
    work();
    return watch.fallbacks();
  }
};

}  // namespace
}  // namespace esmark::internal

const char* EsmarkInterfaceDigest() { return ESMARK_INTERFACE_DIGEST; }

const esmark::internal::LibTorchModule* EsmarkLibTorchModule() {
  static const absl::NoDestructor<esmark::internal::AtenModule> module;
  return module.get();
}
