#include "perf/meters/device_ceiling.h"

#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/process/subprocess.h"
#include "base/status.h"
#include "base/text/flag_names.h"
#include "base/text/json.h"
#include "engine/device/device.h"
#include "engine/module/loader.h"
#include "subject/client/program.h"

namespace esmark::internal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PeakRates, matmul_operations, memory_bytes,
                                   host_to_device_bytes)

}  // namespace esmark::internal

namespace esmark::internal::perf {
namespace {

constexpr absl::Duration kCeilingTimeout = absl::Minutes(2);

absl::StatusOr<PeakRates> MeasureInThisProcess(const EngineOptions& options) {
  ABSL_RETURN_IF_ERROR(SelectLibTorch(options.libtorch));
  if (!options.plugin.empty()) {
    ABSL_RETURN_IF_ERROR(LoadPlugin(options.plugin));
  }
  ABSL_ASSIGN_OR_RETURN(const std::string device,
                        CanonicalDevice(options.device));
  return MeasurePeakRates(device, options.precision);
}

}  // namespace

absl::StatusOr<DeviceCeiling> MeasureDeviceCeiling(
    const SubjectOptions& options, const std::filesystem::path& esmark) {
  const std::string precision(Name(options.engine.precision));
  Program program = OwnCommand("device-ceiling", options, esmark);
  program.command.insert(
      program.command.end(),
      {"--device=" + options.engine.device, "--precision=" + precision});
  ABSL_ASSIGN_OR_RETURN(const auto child,
                        Subprocess::Start(std::move(program.command), "",
                                          std::move(program.variables)));
  ABSL_ASSIGN_OR_RETURN(
      const std::string line,
      WithContext("its measurement", child->Exchange("", kCeilingTimeout)));
  ABSL_ASSIGN_OR_RETURN(const Json reply, ParseJson(line));
  if (reply.contains("error"))
    return absl::UnavailableError(TextOf(reply["error"]));
  ABSL_ASSIGN_OR_RETURN(const PeakRates rates, FromJson<PeakRates>(reply));
  return DeviceCeiling{options.engine.precision, rates.matmul_operations,
                       rates.memory_bytes, rates.host_to_device_bytes};
}

std::string AnswerDeviceCeiling(const EngineOptions& options) {
  const absl::StatusOr<PeakRates> rates = MeasureInThisProcess(options);
  if (rates.ok()) return DumpJson(*rates);
  return DumpJson({{"error", WithFlagNames(rates.status().message())}});
}

}  // namespace esmark::internal::perf
