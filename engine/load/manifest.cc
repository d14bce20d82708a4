#include "engine/load/manifest.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/format.h"
#include "engine/load/checkpoint_extras.h"

namespace esmark::internal {
namespace {

LoadReport::Tensor Describe(const TensorSpec& spec, const TensorOrigin& origin,
                            const std::string& device) {
  return {spec.name, spec.shape, origin.kind,
          origin.source == spec.name ? "" : origin.source, device};
}

// Adds one of ModelPlan::aliases to the manifest, on the device of a tensor
// that has the same values. If there is no such tensor, the alias is left
// unused.
absl::Status AddAlias(const TensorSpec& alias, const DeviceMap& map,
                      OriginFinder& finder, Manifest& manifest) {
  ABSL_ASSIGN_OR_RETURN(const TensorOrigin origin, finder.Find(alias));
  const std::string* asked = map.Find(alias.name);
  std::string device;
  for (const LoadReport::Tensor& tensor : manifest.report.tensors) {
    if (manifest.needs.at(tensor.name).origin.identity != origin.identity)
      continue;
    if (device.empty() || (asked != nullptr && tensor.device == *asked))
      device = tensor.device;
  }
  if (device.empty()) return absl::OkStatus();
  if (map.Names(alias.name) && *asked != device) {
    manifest.report.warnings.push_back(
        absl::StrCat(alias.name, " is not on ", *asked,
                     ": the device map puts all that is tied to it elsewhere"));
  }
  manifest.needs[alias.name] = {origin};
  manifest.report.tensors.insert(manifest.report.tensors.begin(),
                                 Describe(alias, origin, device));
  return absl::OkStatus();
}

// Rejects a checkpoint that supplies none of the model's tensors, or whose
// tensors total over four times its size. In a pickle, any number of names can
// share the same bytes, so a small file could otherwise fill the memory. Real
// models use no tensor more than four times.
absl::Status CheckStoredBytes(const ModelPlan& plan,
                              const Checkpoint& checkpoint,
                              const Manifest& manifest) {
  size_t wanted = 0;
  for (const auto& [name, need] : manifest.needs) {
    if (need.origin.stored != nullptr)
      wanted += need.origin.stored->view.bytes.size();
  }
  size_t held = 0;
  for (const auto& file : checkpoint.files()) held += file->bytes().size();
  if (wanted == 0)
    return absl::InvalidArgumentError("it has no tensor of " +
                                      plan.description.architecture);
  if (wanted > 4 * held)
    return absl::InvalidArgumentError(
        "its tensors share their bytes more than four times over");
  return absl::OkStatus();
}

// Returns every name that the base checkpoint may use for the tensors that the
// adapter changes.
absl::flat_hash_set<std::string> NamesOfAdapted(const ModelFiles& files) {
  absl::flat_hash_set<std::string> names;
  for (const BlockPlan& block : files.plan.blocks) {
    for (const TensorSpec& spec : block.Tensors()) {
      if (files.ChangeOf(spec.name) == nullptr) continue;
      for (const std::string& name : {spec.name, spec.old_name})
        names.insert({name, files.plan.OtherSpelling(name)});
    }
  }
  return names;
}

std::vector<std::string> Unused(const ModelFiles& files,
                                const Manifest& manifest) {
  absl::flat_hash_set<std::string> used = NamesOfAdapted(files);
  for (const auto& [name, need] : manifest.needs)
    used.insert(need.origin.source);
  std::vector<std::string> unused;
  for (const auto& [name, tensor] : files.checkpoint.tensors()) {
    if (!used.contains(name)) unused.push_back(name);
  }
  std::ranges::sort(unused);
  return unused;
}

void WarnOfSeededTensors(LoadReport& report) {
  if (const std::vector<std::string> seeded = report.SeededTensors();
      !seeded.empty())
    report.warnings.push_back(
        "the output depends on tensors that are seeded, and were never "
        "trained: " +
        FirstFew(seeded));
}

// Warns about keys of the device map that match no tensor. Such a key may be a
// typo, but it may also name a module that has no tensors.
void WarnOfIdleKeys(const ModelPlan& plan, const DeviceMap& map,
                    LoadReport& report) {
  absl::flat_hash_set<std::string_view> known = {""};
  const auto learn = [&](std::string_view name) {
    while (known.insert(name).second) name = ParentOf(name);
  };
  for (const LoadReport::Tensor& tensor : report.tensors) {
    learn(tensor.name);
    learn(plan.Unprefixed(tensor.name));
    learn(tensor.source);
  }
  std::ranges::for_each(report.unused, learn);
  std::vector<std::string_view> idle;
  std::ranges::copy_if(
      map.keys(), std::back_inserter(idle),
      [&](const std::string& key) { return !known.contains(key); });
  if (idle.empty()) return;
  report.warnings.push_back(
      absl::StrCat("these keys of the device map name no tensor: ",
                   absl::StrJoin(idle, ", ")));
}

}  // namespace

absl::StatusOr<Manifest> MakeManifest(const ModelFiles& files,
                                      const Placement& placement,
                                      const EngineOptions& options) {
  const ModelPlan& plan = files.plan;
  const Checkpoint& checkpoint = files.checkpoint;
  OriginFinder finder(files, options.init_missing.has_value());
  ABSL_RETURN_IF_ERROR(finder.CheckAgreement());
  Manifest manifest = {
      .report = {.devices = placement.devices, .warnings = placement.warnings}};
  for (size_t i = 0; i < plan.blocks.size(); ++i) {
    const bool new_head = plan.blocks[i].stage == BlockPlan::Stage::kHead &&
                          !options.architecture.empty();
    for (const TensorSpec& spec : plan.blocks[i].Tensors()) {
      Manifest::Need& need = manifest.needs[spec.name];
      if (need.uses++ > 0) continue;
      ABSL_ASSIGN_OR_RETURN(need.origin, finder.Find(spec, new_head));
      manifest.report.tensors.push_back(
          Describe(spec, need.origin, placement.block_devices[i]));
    }
  }
  ABSL_RETURN_IF_ERROR(CheckStoredBytes(plan, checkpoint, manifest));
  for (const TensorSpec& alias : plan.aliases) {
    ABSL_RETURN_IF_ERROR(AddAlias(alias, placement.map, finder, manifest));
  }
  manifest.report.unused = Unused(files, manifest);
  ABSL_RETURN_IF_ERROR(CheckUnusedAreHarmless(plan, manifest.report));
  std::ranges::copy(files.warnings,
                    std::back_inserter(manifest.report.warnings));
  WarnOfSeededTensors(manifest.report);
  if (!placement.map.keys().empty())
    WarnOfIdleKeys(plan, placement.map, manifest.report);
  return manifest;
}

}  // namespace esmark::internal
