#include "subject/model.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/text/format.h"
#include "base/text/json.h"
#include "engine/device/device.h"
#include "engine/hub/pins.h"
#include "engine/load/merged_model.h"
#include "engine/load/model_files.h"
#include "engine/models/esm_config.h"
#include "engine/models/model_classes.h"
#include "engine/text/tokenizer.h"
#include "hw/machine.h"
#include "subject/random_weights.h"

namespace esmark::internal {
namespace {

// Returns nothing for any model but ESM-2.
std::optional<EsmConfig> Esm2Config(const ModelDescription& description,
                                    std::string_view text) {
  if (description.tokenizer != ModelDescription::Tokenizer::kEsm)
    return std::nullopt;
  const Json json = ParseJson(text).value_or(Json());
  ConfigReader reader(json);
  const EsmConfig config = ReadEsmConfig(reader);
  return config.rotary() && !config.has_embedding_norm ? std::optional(config)
                                                       : std::nullopt;
}

// Returns whether `config` matches the pinned model's published config. With
// any other config, the goldens would fail a correct subject because of a
// mistake in the model's folder. Sizes not compared here are checked against
// the tensors.
bool IsPublishedConfig(const std::optional<EsmConfig>& config,
                       const ModelPin& pin) {
  return config && config->shape.layers == pin.layers && config->heads == 20 &&
         config->epsilon == 1e-5 && config->dropout_mask_id == kMaskId;
}

std::string NameOf(std::string_view request, const std::string& sha256) {
  if (const ModelPin* pin = FindPinByWeights(sha256)) return pin->name;
  // The name becomes part of case and workload ids, which filters must be able
  // to match.
  std::string name =
      std::filesystem::path(absl::StripSuffix(request, "/")).filename();
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '-');
  return absl::StrCat(name, "-", sha256.substr(0, 8));
}

// Returns Unavailable if the weights cannot fit in memory. An early error is
// more helpful than letting the system kill the subject.
absl::Status CheckFitsInMemory(const PublishedShape& shape,
                               const EngineOptions& engine) {
  if (engine.device != kCpu || !engine.device_map.empty() ||
      engine.model_parallel)
    return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const ModelPlan plan, PlanModel(shape.Config()));
  const Precision precision = EnginePrecision(engine.precision);
  const int least_bytes_per_weight = precision == Precision::kFp32   ? 4
                                     : precision == Precision::kInt8 ? 1
                                                                     : 2;
  const int64_t bytes =
      plan.description.cost.parameters * least_bytes_per_weight;
  const int64_t available = AvailableMemoryBytes().value_or(bytes);
  if (bytes <= available) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat(shape.name, " needs ", FormatBytes(bytes), " of memory in ",
                   Name(engine.precision), ", and ", FormatBytes(available),
                   " are available"));
}

absl::StatusOr<Model> MakeRandomModel(const SubjectOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const PublishedShape shape,
                        FindPublishedShape(options.model));
  ABSL_RETURN_IF_ERROR(CheckFitsInMemory(shape, options.engine));
  ABSL_ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  ABSL_RETURN_IF_ERROR(WriteRandomModel(shape, folder.path()));
  ABSL_ASSIGN_OR_RETURN(Model model, OpenModel(folder.path()));
  model.name = RandomName(shape);
  model.temporary_folder = std::make_shared<TempFolder>(std::move(folder));
  return model;
}

absl::StatusOr<Model> DescribeModel(const ModelFiles& files) {
  const std::filesystem::path& folder = files.folder;
  const std::optional<EsmConfig> config =
      Esm2Config(files.plan.description, files.config);
  // Hash the weights again, since a qualification must not rely on a cached
  // hash.
  ABSL_ASSIGN_OR_RETURN(const std::string sha256,
                        files.CheckedSha256(/*cache=*/std::nullopt));
  if (const ModelPin* pin = FindPinByWeights(sha256);
      pin && pin->is_esm2 && files.adapter == nullptr &&
      (!IsPublishedConfig(config, *pin) ||
       files.plan.description.head != ModelDescription::Head::kLanguageModel)) {
    return absl::InvalidArgumentError(absl::StrCat(
        (folder / "config.json").string(), " does not fit the weights of ",
        pin->name, ", which has ", pin->layers,
        " layers, 20 heads, a layer_norm_eps of 1e-5, and token_dropout"));
  }
  Model model = {NameOf(files.name, sha256), folder, files.plan.description,
                 sha256};
  for (const auto& file : files.checkpoint.files())
    model.versions[file->path()] = file->version();
  return model;
}

// Merges the LoRA adapter into a temporary copy of the model, so that every
// subject, and the reference that checks it, loads an ordinary checkpoint.
absl::StatusOr<Model> MakeMergedModel(const ModelFiles& files,
                                      const EngineOptions& options) {
  ABSL_RETURN_IF_ERROR(files.CheckedSha256(/*cache=*/std::nullopt).status());
  // WriteMergedModel() ends by checking that the adapter has not changed, so
  // this hash describes what was merged.
  std::string adapter_sha256 = files.adapter->Sha256();
  ABSL_ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  ABSL_RETURN_IF_ERROR(WriteMergedModel(files, options, folder.path()));
  ABSL_ASSIGN_OR_RETURN(Model model, OpenModel(folder.path()));
  model.name = NameOf(
      std::filesystem::weakly_canonical(files.adapter->folder()).native(),
      model.weights_sha256);
  model.description.tokenizer = files.plan.description.tokenizer;
  model.temporary_folder = std::make_shared<TempFolder>(std::move(folder));
  model.adapter_sha256 = std::move(adapter_sha256);
  return model;
}

}  // namespace

absl::StatusOr<Model> OpenModel(const std::string& request) {
  ABSL_ASSIGN_OR_RETURN(const ModelFiles files, ModelFiles::Open(request, {}));
  return DescribeModel(files);
}

absl::Status Model::CheckUnchanged() const {
  for (const auto& [path, version] : versions) {
    if (!IsSameVersion(CurrentVersionOf(path).value_or(FileVersion()), version))
      return absl::InvalidArgumentError(
          path.string() +
          " changed during the run, so the result would be of no one model");
  }
  return absl::OkStatus();
}

absl::StatusOr<Model> OpenModelToTest(const SubjectOptions& options) {
  if (options.random_weights && !options.engine.adapter.empty())
    return absl::InvalidArgumentError("random weights take no adapter");
  if (options.random_weights) return MakeRandomModel(options);
  ABSL_ASSIGN_OR_RETURN(const ModelFiles files,
                        ModelFiles::Open(options.model, options.engine));
  ABSL_RETURN_IF_ERROR(files.head);
  ABSL_ASSIGN_OR_RETURN(Model model,
                        files.adapter != nullptr
                            ? MakeMergedModel(files, options.engine)
                            : DescribeModel(files));
  if (FindPinByWeights(model.weights_sha256) != nullptr) return model;
  model.init_missing = options.engine.init_missing;
  const std::string config = files.folder / "config.json";
  if (model.description.fits_suites && !model.fits_suites())
    return absl::InvalidArgumentError(
        (files.folder / "vocab.txt").string() +
        ": the suites need ESM's tokens, in ESM's order");
  if (!model.fits_suites()) {
    return absl::InvalidArgumentError(absl::StrCat(
        config,
        ": the suites run on ESM-2, ESM C, their fine-tunes, and the "
        "pinned models. `esmark inspect` loads this one"));
  }
  if (model.description.shape.vocabulary < std::ssize(kVocabulary))
    return absl::InvalidArgumentError(config +
                                      ": the suites need ESM's 33 tokens");
  return model;
}

}  // namespace esmark::internal
