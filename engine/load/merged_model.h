#ifndef ESMARK_ENGINE_LOAD_MERGED_MODEL_H_
#define ESMARK_ENGINE_LOAD_MERGED_MODEL_H_

#include <filesystem>

#include "absl/status/status.h"
#include "engine/load/model_files.h"

namespace esmark::internal {

// Writes config.json and model.safetensors into `folder`, with the adapter of
// `files` merged in fp32, so that any runtime can load the result. Only one
// tensor is in memory at a time. Returns Unavailable if the disk is full.
absl::Status WriteMergedModel(const ModelFiles& files,
                              const EngineOptions& options,
                              const std::filesystem::path& folder);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_MERGED_MODEL_H_
