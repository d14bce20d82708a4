// Converts between EngineOptions and those `options` of a `load` request that
// say what to load and on which devices. A subject honours these options if it
// supports "loading".

#ifndef ESMARK_SUBJECT_PROTOCOL_LOAD_OPTIONS_H_
#define ESMARK_SUBJECT_PROTOCOL_LOAD_OPTIONS_H_

#include "absl/status/status.h"
#include "engine/options.h"
#include "result/result.h"

namespace esmark::internal {

// Returns the load options whose values differ from their defaults.
Labels LoadOptionsOf(const EngineOptions& options);

// Copies the load options in `labels` into `options`, and ignores other names.
// Returns InvalidArgument if a value cannot be parsed.
absl::Status ApplyLoadOptions(const Labels& labels, EngineOptions& options);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_PROTOCOL_LOAD_OPTIONS_H_
