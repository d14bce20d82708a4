#include "engine/backends.h"

#include <memory>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "engine/device/device.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/kernels/reference/backend.h"

namespace esmark {
namespace {

absl::StatusOr<at::ScalarType> ReferenceType(Precision precision) {
  if (precision == Precision::kFp64) return at::kDouble;
  if (precision == Precision::kFp32) return at::kFloat;
  if (precision == Precision::kFp16) return at::kHalf;
  if (precision == Precision::kBf16) return at::kBFloat16;
  return absl::UnimplementedError("the reference backend has no int8");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> NewBackend(
    const EngineOptions& options) {
  if (options.threads < 1 || options.threads > kMaxThreads) {
    return absl::InvalidArgumentError(
        absl::StrCat("threads must be from 1 to ", kMaxThreads));
  }
  ABSL_ASSIGN_OR_RETURN(const c10::Device device, FindDevice(options.device));
  if (options.backend == "reference") {
    ABSL_ASSIGN_OR_RETURN(const at::ScalarType type,
                          ReferenceType(options.precision));
    return NewReferenceBackend(
        std::make_unique<ReferenceOperators>(at::device(device).dtype(type)),
        options.threads);
  }
  if (options.backend != "fast") {
    return absl::InvalidArgumentError(absl::StrCat(
        "unknown backend \"", options.backend, "\"; use fast or reference"));
  }
  if (!device.is_cpu()) {
    return absl::UnimplementedError(
        absl::StrCat("there is no fast backend for ", options.device,
                     "; use the reference one"));
  }
  ABSL_ASSIGN_OR_RETURN(const cpu::Isa* isa, cpu::FindIsa(options.isa));
  ABSL_ASSIGN_OR_RETURN(const cpu::Format format,
                        isa->FormatFor(options.precision));
  return cpu::NewBackend(*isa, format, options.threads);
}

}  // namespace esmark
