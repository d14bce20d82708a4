// The `options` of a `load` request that say what is loaded, and where. A
// subject honours them if it supports "loading".

#ifndef ESMARK_SUBJECT_PROTOCOL_LOAD_OPTIONS_H_
#define ESMARK_SUBJECT_PROTOCOL_LOAD_OPTIONS_H_

#include "absl/status/status.h"
#include "engine/options.h"
#include "result/result.h"

namespace esmark {

// Those that are not at their defaults.
Labels LoadOptionsOf(const EngineOptions& options);

// The reverse. Other names are ignored.
absl::Status ApplyLoadOptions(const Labels& labels, EngineOptions& options);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_PROTOCOL_LOAD_OPTIONS_H_
