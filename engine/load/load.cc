#include "engine/load/load.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "base/sha256.h"
#include "base/status.h"
#include "engine/checkpoint/file_hash.h"
#include "engine/checkpoint/tensor_reader.h"
#include "engine/hub/pins.h"
#include "engine/load/contact_weights.h"
#include "engine/load/manifest.h"

namespace esmark::internal {
namespace {

// A model's files, and where in them each of its tensors is.
struct WeightSource {
  ModelFiles files;
  Manifest manifest;
};

// Returns a block that reads and prepares its weights each time that it runs.
// A block cannot return a status, so a failure is thrown to the ModelRunner.
Block StreamedBlock(const BlockPlan& block,
                    const std::shared_ptr<const WeightSource>& source,
                    const EngineOptions& options, Backend& backend) {
  return [assemble = block.assemble, source, options,
          &backend](Workspace& workspace) {
    TensorReader reader(options.threads);
    const auto produce = [&](const TensorSpec& spec) {
      return Produce(spec, source->manifest.needs.at(spec.name).origin, reader,
                     options.init_missing.value_or(0));
    };
    const Block prepared =
        backend.Prepare(assemble(produce), workspace).value();
    prepared(workspace);
  };
}

// Reads or makes each tensor once, and holds it only until its last use.
class Supplier {
 public:
  Supplier(const Manifest& manifest, const EngineOptions& options)
      : manifest_(manifest),
        seed_(options.init_missing.value_or(0)),
        reader_(options.threads) {
    for (const auto& [name, need] : manifest.needs)
      held_[need.origin.identity].uses_left += need.uses;
  }

  HostTensor Supply(const TensorSpec& spec) {
    const TensorOrigin& origin = manifest_.needs.at(spec.name).origin;
    Held& held = held_.at(origin.identity);
    HostTensor tensor =
        held.tensor ? *held.tensor : Produce(spec, origin, reader_, seed_);
    held.tensor = --held.uses_left > 0 ? std::optional(tensor) : std::nullopt;
    return tensor;
  }

  int reads() const { return reader_.reads(); }

 private:
  struct Held {
    std::optional<HostTensor> tensor;
    int uses_left = 0;
  };

  const Manifest& manifest_;
  const uint64_t seed_;
  TensorReader reader_;
  absl::flat_hash_map<std::string_view, Held> held_;
};

// Records the model's folder and the hashes of its files in `report`.
absl::Status Identify(const ModelFiles& files, const EngineOptions& options,
                      LoadReport& report) {
  report.folder = files.folder;
  report.config_sha256 = Sha256(files.config);
  if (files.adapter != nullptr) report.adapter_sha256 = files.adapter->Sha256();
  if (!options.hash_weights && FindPin(files.name) == nullptr)
    return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(report.weights_sha256,
                        files.CheckedSha256(DefaultHashCache()));
  return absl::OkStatus();
}

LoadedBlock::Kind KindOf(const BlockSpec& spec) {
  using enum LoadedBlock::Kind;
  if (std::holds_alternative<AttentionSpec>(spec)) return kAttention;
  return std::holds_alternative<FeedForwardSpec>(spec) ? kFeedForward : kOther;
}

}  // namespace

absl::Status LoadModel(ModelFiles files, const Placement& placement,
                       const EngineOptions& options,
                       const Workspaces& workspaces, LoadedModel& model) {
  const auto source =
      std::make_shared<WeightSource>(WeightSource{std::move(files)});
  const ModelPlan& plan = source->files.plan;
  const Checkpoint& checkpoint = source->files.checkpoint;
  Manifest& manifest = source->manifest;
  ABSL_ASSIGN_OR_RETURN(
      manifest, WithContext(checkpoint.path().string(),
                            MakeManifest(source->files, placement, options)));
  model.description = plan.description;
  model.report = std::move(manifest.report);
  ABSL_RETURN_IF_ERROR(Identify(source->files, options, model.report));
  model.head = source->files.head;
  model.contact_head = ReadContactHead(plan, checkpoint);
  if (source->files.adapter != nullptr &&
      source->files.adapter->changes_contact_head())
    model.contact_head = absl::InvalidArgumentError(
        "the adapter changes the contact head, which esmark does not merge");
  const bool streams = options.stream_weights && model.backends.size() == 1 &&
                       model.backends.front()->CanPrepareWhileRunning();
  Supplier supplier(manifest, options);
  const auto supply = [&](const TensorSpec& spec) {
    return supplier.Supply(spec);
  };
  for (size_t i = 0; i < plan.blocks.size(); ++i) {
    const BlockPlan& block = plan.blocks[i];
    const auto index = static_cast<int>(
        std::ranges::find(placement.devices, placement.block_devices[i]) -
        placement.devices.begin());
    Backend& backend = *model.backends[index];
    ABSL_ASSIGN_OR_RETURN(
        Block run, streams ? StreamedBlock(block, source, options, backend)
                           : WithContext(block.module,
                                         backend.Prepare(block.assemble(supply),
                                                         *workspaces[index])));
    model.blocks.push_back({std::move(run), index, KindOf(block.Outline()),
                            block.ends_layer, block.stage});
  }
  model.report.tensor_reads = supplier.reads();
  for (const std::unique_ptr<Backend>& backend : model.backends) {
    if (const auto notes = backend->notes();
        notes.contains(kWrongKernelsNote)) {
      model.report.warnings.push_back(
          "these kernels gave wrong values in a self-check, so slower ones are "
          "used: " +
          notes.at(kWrongKernelsNote));
    }
  }
  if (streams) model.streamed_files = {source, &source->files};
  return source->files.CheckNotRewritten();
}

}  // namespace esmark::internal
