#ifndef ESMARK_ENGINE_LOAD_LOAD_H_
#define ESMARK_ENGINE_LOAD_LOAD_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"
#include "engine/load/load_report.h"
#include "engine/load/placement.h"

namespace esmark {

struct LoadedBlock {
  Block run;
  Backend* backend = nullptr;
  std::string_view kind;  // "attention", "feed_forward" or "other".
  bool ends_layer = false;
  BlockPlan::Stage stage = BlockPlan::Stage::kEncoder;
};

struct LoadedModel {
  ModelDescription description;
  LoadReport report;
  std::vector<std::unique_ptr<Backend>> backends;  // As `report.devices`.
  std::vector<LoadedBlock> blocks;
  std::filesystem::path folder;
  int threads = 1;
  bool has_contact_head = false;
  LinearSpec contact_head;  // Undefined until it is needed.
};

struct LoadOptions {
  int threads = 1;
  std::optional<uint64_t> seed;  // If set, missing tensors are initialised.
};

// Checks every tensor's name and shape, then reads and prepares one block at a
// time, so that memory holds the prepared model and little more. There is one
// of `backends` for each of `placement.devices`.
absl::StatusOr<std::unique_ptr<LoadedModel>> LoadModel(
    const std::filesystem::path& folder, const ModelPlan& plan,
    const Placement& placement, std::vector<std::unique_ptr<Backend>> backends,
    const LoadOptions& options);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_LOAD_H_
