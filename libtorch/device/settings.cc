#include "libtorch/device/settings.h"

#include <map>
#include <string>

#include "ATen/Context.h"
#include "absl/strings/str_cat.h"
#include "base/process/environment.h"

namespace esmark::internal {

void ApplyAcceleratorSettings() {
  at::Context& context = at::globalContext();
  context.setAllowBF16ReductionCuBLAS(false);
  context.setAllowFP16ReductionCuBLAS(false);
  context.setSDPUseCuDNN(false);
}

std::map<std::string, std::string> DescribeAcceleratorSettings() {
  const at::Context& context = at::globalContext();
  const auto on_or_off = [](bool on) { return on ? "on" : "off"; };
  std::string tf32 =
      on_or_off(context.float32Precision(at::Float32Backend::CUDA,
                                         at::Float32Op::MATMUL) ==
                at::Float32Precision::TF32);
  if (const auto forced = GetEnv({"NVIDIA_TF32_OVERRIDE"}))
    absl::StrAppend(&tf32, ", with NVIDIA_TF32_OVERRIDE=", *forced);
  constexpr auto kReduced =
      at::CuBLASReductionOption::AllowReducedPrecisionWithSplitK;
  return {{"tf32", tf32},
          {"reduced_precision_reduction",
           on_or_off(context.allowBF16ReductionCuBLAS() == kReduced ||
                     context.allowFP16ReductionCuBLAS() == kReduced)},
          {"cudnn_attention", on_or_off(context.userEnabledCuDNNSDP())}};
}

}  // namespace esmark::internal
