#include "engine/suite/hooks.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "engine/device/device.h"
#include "engine/module/loader.h"
#include "engine/runtime/model_runner.h"

namespace esmark {

SuiteHooks::SuiteHooks(std::unique_ptr<internal::ModelRunner> runner)
    : runner_(std::move(runner)) {}
SuiteHooks::SuiteHooks(SuiteHooks&&) noexcept = default;
SuiteHooks& SuiteHooks::operator=(SuiteHooks&&) noexcept = default;
SuiteHooks::~SuiteHooks() = default;

absl::StatusOr<Array> SuiteHooks::RunOperator(std::string_view name,
                                              const Arrays& inputs) const {
  return runner_->RunOperator(name, inputs);
}

absl::StatusOr<CpuFallbacks> SuiteHooks::FindCpuFallbacks() const {
  // Only LibTorch's operators can fall back.
  const internal::LibTorchModule* libtorch = internal::LoadedLibTorch();
  if (libtorch == nullptr) return CpuFallbacks();
  const ModelDescription& model = runner_->model().description;
  // The lengths differ so that attention has something to mask.
  const std::vector<TokenIds> sequences = {TokenIds(9, model.eos_id),
                                           TokenIds(8, model.eos_id)};
  const std::vector<TokenIds> none;
  absl::Status status;
  CpuFallbacks fallbacks = libtorch->WatchForFallbacks([&] {
    status = runner_
                 ->RunWithDecoder(
                     sequences, model.decoder_vocabulary > 0 ? sequences : none,
                     {Output::kLogits, Output::kMean})
                 .status();
  });
  ABSL_RETURN_IF_ERROR(status);
  return fallbacks;
}

std::optional<int64_t> SuiteHooks::PeakDeviceBytes() const {
  std::optional<int64_t> most;
  for (const std::string& device : runner_->model().report.devices)
    most = std::max(most, internal::PeakBytes(device));
  return most;
}

const std::map<std::string_view, double>& SuiteHooks::seconds() const {
  return runner_->last_seconds();
}

double SuiteHooks::skipped_operations() const {
  return runner_->last_skipped_operations();
}

}  // namespace esmark
