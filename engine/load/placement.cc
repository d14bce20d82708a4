#include "engine/load/placement.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "base/status.h"
#include "engine/device/device.h"
#include "engine/load/automatic_map.h"
#include "engine/models/model_classes.h"
#include "engine/module/loader.h"

namespace esmark::internal {
namespace {

// Parses `text`, which is a device name, a JSON object, or a JSON file's path.
absl::StatusOr<DeviceMap> ReadMap(std::string_view text) {
  if (text.starts_with('{'))
    return WithContext("the device map", DeviceMap::Parse(text));
  const absl::StatusOr<std::string> device = CanonicalDevice(text);
  std::error_code error;
  if (!device.ok() && (text.find_first_of("/.") != std::string_view::npos ||
                       std::filesystem::exists(text, error))) {
    ABSL_ASSIGN_OR_RETURN(const std::string json,
                          ReadFile(text, DeviceMap::kMaxBytes));
    return WithContext(text, DeviceMap::Parse(json));
  }
  if (absl::IsUnavailable(device.status())) return device.status();
  ABSL_RETURN_IF_ERROR(
      WithContext("a device map is a device, auto, balanced, sequential, JSON "
                  "or a JSON file",
                  device.status()));
  DeviceMap map;
  map.Add("", *device);
  return map;
}

absl::Status UncoveredTensorError(const TensorSpec& tensor) {
  return absl::InvalidArgumentError(
      absl::StrCat("the device map does not cover ", tensor.name,
                   "; add its module, or \"\" for all the rest"));
}

const std::string* DeviceOfTensor(const TensorSpec& tensor,
                                  const ModelPlan& plan, const DeviceMap& map) {
  // A key that names an alias also places the tensors tied to it. No block asks
  // for the alias itself, so otherwise the default key "" would win.
  for (const TensorSpec& alias : plan.aliases) {
    if (absl::c_linear_search(tensor.ties, alias.name) &&
        map.Names(alias.name) && !map.Names(tensor.name))
      return map.Find(alias.name);
  }
  // The map's keys may be the names in the file, which can lack the base prefix
  // or use an older spelling.
  const auto find = [&](const std::string& name) {
    return map.Find(map.Names(name) ? name : plan.Unprefixed(name));
  };
  const bool by_old_name =
      !tensor.old_name.empty() && map.HasKey(tensor.old_name);
  const std::string* device = find(by_old_name ? tensor.old_name : tensor.name);
  for (size_t i = 0; device == nullptr && i < tensor.ties.size(); ++i)
    device = find(tensor.ties[i]);
  return device;
}

// Returns the device of the block's untied weights, which must all agree. Tied
// weights decide only if there are no others, because accelerate puts a head's
// decoder with the embeddings, wherever the rest of that head is.
absl::StatusOr<std::string> DeviceOfBlock(const BlockPlan& block,
                                          const ModelPlan& plan,
                                          const DeviceMap& map) {
  std::vector<TensorSpec> tensors = block.Tensors();
  std::erase_if(tensors, [](const TensorSpec& each) {
    return each.borrowed || each.compute;
  });
  std::ranges::stable_partition(
      tensors, [](const TensorSpec& each) { return each.ties.empty(); });
  const std::string* chosen = DeviceOfTensor(tensors.front(), plan, map);
  for (const TensorSpec& tensor : tensors) {
    const std::string* device = DeviceOfTensor(tensor, plan, map);
    if (device == nullptr) return UncoveredTensorError(tensor);
    if (tensor.ties.empty() && *device != *chosen) {
      return absl::InvalidArgumentError(
          absl::StrCat("the device map puts ", tensors.front().name, " on ",
                       *chosen, " and ", tensor.name, " on ", *device,
                       ", but they are one block, which cannot be split"));
    }
  }
  return *chosen;
}

absl::StatusOr<Placement> PlaceByMap(const ModelPlan& plan,
                                     std::string_view text) {
  Placement placement;
  ABSL_ASSIGN_OR_RETURN(placement.map, ReadMap(text));
  placement.devices = placement.map.devices();
  if (placement.devices.size() > 1) {
    ABSL_RETURN_IF_ERROR(CheckParallelizable(plan.description));
  }
  for (const BlockPlan& block : plan.blocks) {
    ABSL_ASSIGN_OR_RETURN(placement.block_devices.emplace_back(),
                          DeviceOfBlock(block, plan, placement.map));
  }
  return placement;
}

absl::StatusOr<Placement> PlaceAutomatically(const ModelPlan& plan,
                                             const PlacementRequest& request,
                                             bool balanced) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<MemoryLimit> limits,
                        WithContext("EngineOptions::max_memory",
                                    ParseMemoryLimits(request.max_memory)));
  std::vector<ModuleSize> modules;
  std::vector<size_t> module_of_block;
  for (const BlockPlan& block : plan.blocks) {
    if (modules.empty() || modules.back().name != block.module)
      modules.push_back({block.module});
    module_of_block.push_back(modules.size() - 1);
    for (const TensorSpec& tensor : block.Tensors()) {
      modules.back().bytes[tensor.TieKey()] =
          request.bytes_per_weight * CountElements(tensor.shape);
    }
  }
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<std::string> devices,
      (balanced ? MapInBalance : MapInSequence)(modules, limits));
  Placement placement;
  if (LacksLibTorch()) {
    placement.warnings.emplace_back(
        "there is no LibTorch, so the automatic map has only the CPU");
  }
  for (const size_t module : module_of_block)
    placement.block_devices.push_back(devices[module]);
  std::ranges::unique_copy(devices, std::back_inserter(placement.devices));
  if (placement.devices.size() > 1) {
    ABSL_RETURN_IF_ERROR(CheckParallelizable(plan.description));
  }
  return placement;
}

absl::StatusOr<Placement> Choose(const ModelPlan& plan,
                                 const PlacementRequest& request) {
  const std::string_view map = absl::StripAsciiWhitespace(request.device_map);
  const std::string rule = absl::AsciiStrToLower(map);
  const bool balanced = rule == "auto" || rule == "balanced" ||
                        (map.empty() && request.model_parallel);
  if (balanced || rule == "sequential")
    return PlaceAutomatically(plan, request, balanced);
  if (!request.max_memory.empty()) {
    return absl::InvalidArgumentError(
        "EngineOptions::max_memory needs a device map of auto, balanced or "
        "sequential");
  }
  if (!map.empty()) return PlaceByMap(plan, map);
  ABSL_ASSIGN_OR_RETURN(const std::string device,
                        CanonicalDevice(request.device));
  return Placement{.block_devices = std::vector(plan.blocks.size(), device),
                   .devices = {device}};
}

}  // namespace

absl::StatusOr<Placement> Place(const ModelPlan& plan,
                                const PlacementRequest& request) {
  if (request.model_parallel) {
    ABSL_RETURN_IF_ERROR(CheckParallelizable(plan.description));
  }
  ABSL_ASSIGN_OR_RETURN(Placement placement, Choose(plan, request));
  for (const std::string& device : placement.devices) {
    ABSL_RETURN_IF_ERROR(CheckPresent(device));
  }
  std::erase_if(placement.devices, [&](const std::string& device) {
    return !absl::c_linear_search(placement.block_devices, device);
  });
  if (request.model_parallel && placement.devices.size() == 1) {
    placement.warnings.push_back("the model was not split: all of it is on " +
                                 placement.devices.front());
  }
  return placement;
}

}  // namespace esmark::internal
