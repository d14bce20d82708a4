#include "engine/runtime/backends.h"

#include <algorithm>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/threads/thread_pool.h"
#include "engine/device/device.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/kernels/fast_blocks.h"
#include "engine/module/loader.h"

namespace esmark::internal {
namespace {

Dtype DtypeFor(const ModelPlan& plan, Precision precision) {
  return precision == Precision::kFp16 && plan.overflows_fp16
             ? Dtype::kFp32
             : esmark::internal::DtypeFor(precision);
}

bool FastBackendsImplement(const ModelPlan& plan) {
  return std::ranges::all_of(plan.blocks, [](const BlockPlan& block) {
    return CheckFastBackendsImplement(block.Outline()).ok();
  });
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
  if (EnginePrecision(options.precision) == Precision::kInt8) {
    return absl::UnimplementedError(
        absl::StrCat("the reference backend has no ", Name(options.precision)));
  }
  return absl::OkStatus();
}

int BytesPerWeight(const ModelPlan& plan, const EngineOptions& options) {
  const Dtype dtype = DtypeFor(plan, options.precision);
  if (dtype == Dtype::kFp64) return 8;
  return dtype == Dtype::kFp32 ? 4 : 2;
}

absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
    const ModelPlan& plan, const std::string& device,
    const EngineOptions& options) {
  const bool fast = options.backend == "fast" && FastBackendsImplement(plan);
  if (fast && device == kCpu) {
    ABSL_ASSIGN_OR_RETURN(const cpu::Isa* isa, cpu::FindIsa(options.isa));
    // If the user named an instruction set, never fall back to another.
    return cpu::NewCheckedBackend(
        options.isa.empty() ? cpu::AvailableIsas()
                            : absl::MakeConstSpan(isa, 1),
        options.precision, options.threads,
        options.spin_time.value_or(ThreadPool::kSpinTime));
  }
  using Kind = TensorBackendOptions::Kind;
  ABSL_ASSIGN_OR_RETURN(const LibTorchModule* libtorch, LoadLibTorch());
  return libtorch->NewBackend(
      {.kind = fast ? Kind::kAccelerator : Kind::kReference,
       .device = device,
       .dtype = DtypeFor(plan, options.precision),
       .threads = options.threads});
}

}  // namespace esmark::internal
