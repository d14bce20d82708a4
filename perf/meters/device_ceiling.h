// Measures an accelerator's ceiling: its peak matmul rate and bandwidths.
// esmark does this itself, because a subject could report a low ceiling to make
// its own share look higher. It uses a child process, because a process that
// has used a GPU holds it until it exits.

#ifndef ESMARK_PERF_METERS_DEVICE_CEILING_H_
#define ESMARK_PERF_METERS_DEVICE_CEILING_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "engine/options.h"
#include "result/accelerator.h"
#include "subject/options.h"

namespace esmark::internal::perf {

// Runs `esmark device-ceiling` with the device, precision, LibTorch and plug-in
// of `options`, and returns what it measured. No subject should be running on
// that device.
absl::StatusOr<DeviceCeiling> MeasureDeviceCeiling(
    const SubjectOptions& options, const std::filesystem::path& esmark);

// Implements `esmark device-ceiling`. Returns its output, a JSON line that
// holds either the rates or an error.
std::string AnswerDeviceCeiling(const EngineOptions& options);

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_METERS_DEVICE_CEILING_H_
