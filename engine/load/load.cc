#include "engine/load/load.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/status.h"
#include "engine/checkpoint/tensor_reader.h"
#include "engine/load/contact_weights.h"
#include "engine/load/manifest.h"
#include "engine/load/seeding.h"

namespace esmark {
namespace {

// Reads or makes each tensor once, and holds it only until its last use.
class Supplier {
 public:
  Supplier(const Manifest& manifest, const LoadOptions& options)
      : manifest_(manifest),
        seed_(options.seed.value_or(0)),
        reader_(options.threads) {
    for (const auto& [name, need] : manifest.needs)
      held_[need.origin.identity].uses_left += need.uses;
  }

  at::Tensor Supply(const TensorSpec& spec) {
    const TensorOrigin& origin = manifest_.needs.at(spec.name).origin;
    Held& held = held_.at(origin.identity);
    if (!held.tensor.defined()) held.tensor = Produce(spec, origin);
    return --held.uses_left > 0 ? held.tensor : std::move(held.tensor);
  }

  int reads() const { return reader_.reads(); }

 private:
  struct Held {
    at::Tensor tensor;
    int uses_left = 0;
  };

  at::Tensor Produce(const TensorSpec& spec, const TensorOrigin& origin) {
    if (origin.stored != nullptr) return reader_.Read(*origin.stored);
    return spec.compute ? spec.compute() : Initialise(spec, seed_);
  }

  const Manifest& manifest_;
  const uint64_t seed_;
  TensorReader reader_;
  absl::flat_hash_map<std::string_view, Held> held_;
};

std::string_view KindOf(const BlockSpec& spec) {
  if (std::holds_alternative<AttentionSpec>(spec)) return "attention";
  return std::holds_alternative<FeedForwardSpec>(spec) ? "feed_forward"
                                                       : "other";
}

}  // namespace

absl::StatusOr<std::unique_ptr<LoadedModel>> LoadModel(
    const std::filesystem::path& folder, const ModelPlan& plan,
    const Placement& placement, std::vector<std::unique_ptr<Backend>> backends,
    const LoadOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const Checkpoint checkpoint, Checkpoint::Open(folder));
  ABSL_ASSIGN_OR_RETURN(Manifest manifest,
                        WithContext(checkpoint.path().string(),
                                    MakeManifest(plan, placement, checkpoint,
                                                 options.seed.has_value())));
  auto model = std::make_unique<LoadedModel>(
      plan.description, std::move(manifest.report), std::move(backends));
  model->folder = folder;
  model->threads = options.threads;
  model->has_contact_head =
      plan.description.family == "esm" && HasContactWeights(checkpoint);
  Supplier supplier(manifest, options);
  for (size_t i = 0; i < plan.blocks.size(); ++i) {
    const BlockPlan& block = plan.blocks[i];
    const auto device =
        std::ranges::find(placement.devices, placement.block_devices[i]);
    Backend& backend = *model->backends[device - placement.devices.begin()];
    const BlockSpec spec = block.assemble(
        [&](const TensorSpec& tensor) { return supplier.Supply(tensor); });
    model->blocks.push_back({backend.Prepare(spec), &backend, KindOf(spec),
                             block.ends_layer, block.stage});
  }
  model->report.tensor_reads = supplier.reads();
  return model;
}

}  // namespace esmark
