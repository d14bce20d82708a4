#include "engine/load/load.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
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

  HostTensor Supply(const TensorSpec& spec) {
    const TensorOrigin& origin = manifest_.needs.at(spec.name).origin;
    Held& held = held_.at(origin.identity);
    HostTensor tensor = held.tensor ? *held.tensor : Produce(spec, origin);
    held.tensor = --held.uses_left > 0 ? std::optional(tensor) : std::nullopt;
    return tensor;
  }

  int reads() const { return reader_.reads(); }

 private:
  struct Held {
    std::optional<HostTensor> tensor;
    int uses_left = 0;
  };

  HostTensor Produce(const TensorSpec& spec, const TensorOrigin& origin) {
    if (origin.stored != nullptr) return reader_.Read(*origin.stored);
    return spec.compute ? spec.compute() : Initialise(spec, seed_);
  }

  const Manifest& manifest_;
  const uint64_t seed_;
  TensorReader reader_;
  absl::flat_hash_map<std::string_view, Held> held_;
};

LoadedBlock::Kind KindOf(const BlockSpec& spec) {
  using enum LoadedBlock::Kind;
  if (std::holds_alternative<AttentionSpec>(spec)) return kAttention;
  return std::holds_alternative<FeedForwardSpec>(spec) ? kFeedForward : kOther;
}

}  // namespace

absl::Status LoadModel(const std::filesystem::path& folder,
                       const ModelPlan& plan, const Placement& placement,
                       const LoadOptions& options, const Workspaces& workspaces,
                       LoadedModel& model) {
  ABSL_ASSIGN_OR_RETURN(const Checkpoint checkpoint, Checkpoint::Open(folder));
  ABSL_ASSIGN_OR_RETURN(Manifest manifest,
                        WithContext(checkpoint.path().string(),
                                    MakeManifest(plan, placement, checkpoint,
                                                 options.seed.has_value())));
  model.description = plan.description;
  model.report = std::move(manifest.report);
  model.contact_head = ReadContactHead(plan, checkpoint);
  Supplier supplier(manifest, options);
  for (size_t i = 0; i < plan.blocks.size(); ++i) {
    const BlockPlan& block = plan.blocks[i];
    const auto backend = static_cast<int>(
        std::ranges::find(placement.devices, placement.block_devices[i]) -
        placement.devices.begin());
    const BlockSpec spec = block.assemble(
        [&](const TensorSpec& tensor) { return supplier.Supply(tensor); });
    ABSL_ASSIGN_OR_RETURN(
        Block prepared,
        WithContext(block.module, model.backends[backend]->Prepare(
                                      spec, *workspaces[backend])));
    model.blocks.push_back({std::move(prepared), backend, KindOf(spec),
                            block.ends_layer, block.stage});
  }
  model.report.tensor_reads = supplier.reads();
  return absl::OkStatus();
}

}  // namespace esmark
