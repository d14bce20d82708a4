#include "subject/random_weights.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/half.h"
#include "base/process/interrupt.h"
#include "base/text/format.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/load/checkpoint_extras.h"
#include "engine/load/normal_values.h"
#include "engine/models/model_classes.h"

namespace esmark::internal {
namespace {

// Returns the tensors to write, each with its distribution. The initialisation
// in transformers is unsuitable: its biases are zero and its attention is
// almost uniform, so a subject could skip work and still pass the output check.
// Here the weights are scaled so that each matmul preserves the magnitude of
// its input.
std::map<std::string, TensorSpec> TensorsToStore(const ModelPlan& plan) {
  constexpr double kVectorDeviation = 0.05;
  std::map<std::string, TensorSpec> tensors;
  for (const BlockPlan& block : plan.blocks) {
    const bool embeds = std::holds_alternative<EmbedSpec>(block.Outline());
    for (TensorSpec& spec : block.Tensors()) {
      // A tied decoder comes after the embeddings, and is not stored again.
      if (tensors.contains(spec.TieKey())) continue;
      spec.initial.deviation = spec.shape.size() == 1 ? kVectorDeviation
                               : embeds ? 1
                                        : 1 / std::sqrt(spec.shape.back());
      tensors[spec.name] = spec;
    }
  }
  return tensors;
}

// Returns the tensor's values as fp16. Drawing 15 billion normal values would
// take minutes, so they are picked from a table.
std::vector<uint16_t> RandomValues(const TensorSpec& spec,
                                   std::mt19937_64& random) {
  std::vector<uint16_t> values(CountElements(spec.shape));
  if (spec.compute) {
    std::ranges::transform(spec.compute().values(), values.begin(),
                           FloatToFp16Bits);
    return values;
  }
  constexpr int kIndexBits = 12;
  std::vector<float> offsets(1 << (kIndexBits - 1));
  FillNormal(absl::MakeSpan(offsets), 0, spec.initial.deviation,
             static_cast<uint32_t>(random()));
  std::vector<uint16_t> table;
  const auto mean = static_cast<float>(spec.initial.mean);
  for (const float offset : offsets) {
    table.insert(table.end(), {FloatToFp16Bits(mean + offset),
                               FloatToFp16Bits(mean - offset)});
  }
  for (size_t i = 0; i < values.size();) {
    uint64_t bits = random();
    const size_t end = std::min(i + 64 / kIndexBits, values.size());
    for (; i < end; ++i, bits >>= kIndexBits)
      values[i] = table[bits % (1 << kIndexBits)];
  }
  return values;
}

absl::Status NoRoomForWeights(const std::filesystem::path& folder,
                              int64_t bytes, std::string_view cause) {
  return absl::UnavailableError(
      absl::StrCat("cannot write ", FormatBytes(bytes),
                   " of random weights in ", folder.parent_path().string(),
                   ": ", cause, ". Set TMPDIR to a folder with room for them"));
}

}  // namespace

absl::StatusOr<PublishedShape> FindPublishedShape(std::string_view model) {
  std::vector<std::string_view> names;
  for (const PublishedShape& shape : PublishedShapes()) {
    if (absl::EqualsIgnoreCase(model, shape.name) ||
        absl::EqualsIgnoreCase(model, shape.repository) ||
        absl::EqualsIgnoreCase(model, RandomName(shape)))
      return shape;
    names.push_back(shape.name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--random-weights does not know the shape of \"", model,
                   "\"; give --model one of ", absl::StrJoin(names, ", ")));
}

absl::Status WriteRandomModel(const PublishedShape& shape,
                              const std::filesystem::path& folder) {
  ABSL_ASSIGN_OR_RETURN(const ModelPlan plan, PlanModel(shape.Config()));
  const int64_t bytes = 2 * plan.description.cost.parameters;
  std::error_code error;
  if (const auto free =
          static_cast<int64_t>(std::filesystem::space(folder, error).available);
      !error && free < bytes)
    return NoRoomForWeights(folder, bytes, FormatBytes(free) + " are free");

  ABSL_RETURN_IF_ERROR(
      WriteFileAtomically(folder / "config.json", shape.Config()));
  ABSL_RETURN_IF_ERROR(WriteVocabulary(plan.description, folder));
  const std::map<std::string, TensorSpec> tensors = TensorsToStore(plan);
  TensorViews views;
  for (const auto& [name, spec] : tensors) views[name] = {"F16", spec.shape};
  std::ofstream file(folder / "model.safetensors", std::ios::binary);
  file << EncodeSafetensorsHeader(views);
  std::mt19937_64 random(1);
  for (const auto& [name, spec] : tensors) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    const std::vector<uint16_t> values = RandomValues(spec, random);
    if (!(file << std::string_view(reinterpret_cast<const char*>(values.data()),
                                   values.size() * sizeof(uint16_t))
               << std::flush))
      return NoRoomForWeights(folder, bytes, std::strerror(errno));
  }
  return absl::OkStatus();
}

}  // namespace esmark::internal
