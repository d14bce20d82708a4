// An accelerator's ceiling. esmark measures it itself, since a subject could
// flatter its share with a low one. It does so in a child process, because a
// process that has used a GPU holds it until it ends.

#ifndef ESMARK_PERF_METERS_DEVICE_CEILING_H_
#define ESMARK_PERF_METERS_DEVICE_CEILING_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "engine/options.h"
#include "result/accelerator.h"
#include "subject/options.h"

namespace esmark::perf {

// Runs `esmark device-ceiling` with the device, precision, LibTorch and plug-in
// of `options`. No subject should be alive on that device.
absl::StatusOr<DeviceCeiling> MeasureDeviceCeiling(
    const SubjectOptions& options, const std::filesystem::path& esmark);

// That command's work. Returns its line of output, which may hold an error.
std::string AnswerDeviceCeiling(const EngineOptions& options);

}  // namespace esmark::perf

#endif  // ESMARK_PERF_METERS_DEVICE_CEILING_H_
