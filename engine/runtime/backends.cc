#include "engine/runtime/backends.h"

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/threads/thread_pool.h"
#include "engine/device/device.h"
#include "engine/device/facts.h"
#include "engine/kernels/accelerator/backend.h"
#include "engine/kernels/accelerator/packed_kernels.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/kernels/reference/backend.h"

namespace esmark {
namespace {

at::ScalarType ReferenceType(const ModelPlan& plan, Precision precision) {
  if (precision == Precision::kFp64) return at::kDouble;
  if (precision == Precision::kFp32) return at::kFloat;
  if (precision == Precision::kFp16)
    return plan.overflows_fp16 ? at::kFloat : at::kHalf;
  return at::kBFloat16;  // Which is also within the budget of int8.
}

}  // namespace

absl::Status CheckBackendOptions(const EngineOptions& options) {
  if (options.threads < 1 || options.threads > kMaxThreads) {
    return absl::InvalidArgumentError(
        absl::StrCat("threads must be from 1 to ", kMaxThreads));
  }
  if (options.backend == "fast") return cpu::FindIsa(options.isa).status();
  if (options.backend != "reference") {
    return absl::InvalidArgumentError(absl::StrCat(
        "unknown backend \"", options.backend, "\"; use fast or reference"));
  }
  if (options.precision == Precision::kInt8)
    return absl::UnimplementedError("the reference backend has no int8");
  return absl::OkStatus();
}

int BytesPerWeight(const ModelPlan& plan, const EngineOptions& options) {
  return static_cast<int>(
      at::elementSize(ReferenceType(plan, options.precision)));
}

absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
    const ModelPlan& plan, const std::string& device,
    const EngineOptions& options) {
  if (options.precision == Precision::kFp64 && !HasFp64(device))
    return absl::UnimplementedError(device + " has no fp64");
  const at::TensorOptions tensors =
      at::device(c10::Device(device))
          .dtype(ReferenceType(plan, options.precision));
  if (options.backend == "reference" || !plan.runs_on_fast_backend) {
    return NewReferenceBackend(std::make_unique<ReferenceOperators>(tensors),
                               options.threads);
  }
  if (device != kCpu) {
    return accelerator::NewBackend(
        tensors,
        tensors.device().is_cuda()
            ? accelerator::CudaKernels()
            : absl::Span<const accelerator::PackedKernel>(),
        options.threads);
  }
  ABSL_ASSIGN_OR_RETURN(const cpu::Isa* isa, cpu::FindIsa(options.isa));
  ABSL_ASSIGN_OR_RETURN(const cpu::Format format,
                        isa->FormatFor(options.precision));
  return cpu::NewBackend(*isa, format, options.threads,
                         options.spin_time.value_or(ThreadPool::kSpinTime));
}

}  // namespace esmark
