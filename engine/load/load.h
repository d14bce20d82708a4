#ifndef ESMARK_ENGINE_LOAD_LOAD_H_
#define ESMARK_ENGINE_LOAD_LOAD_H_

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"
#include "engine/models/esm_config.h"

namespace esmark {

struct LoadedBlock {
  Block run;
  std::string_view kind;  // "attention", "feed_forward" or "other".
  bool ends_layer = false;
};

struct LoadedModel {
  ModelShape shape;
  std::unique_ptr<Backend> backend;
  std::vector<LoadedBlock> body;
  LoadedBlock head;
};

// Checks every tensor's name and shape, then reads and prepares one block at a
// time, so that memory holds the prepared model and little more.
absl::StatusOr<std::unique_ptr<LoadedModel>> LoadModel(
    const std::filesystem::path& folder, std::unique_ptr<Backend> backend);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_LOAD_H_
