#include "engine/load/adapter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/sha256.h"
#include "base/status.h"
#include "base/text/format.h"
#include "base/text/json.h"
#include "engine/load/adapter_config.h"
#include "engine/load/checkpoint_extras.h"
#include "engine/load/config.h"
#include "engine/load/device_map.h"

namespace esmark::internal {
namespace {

constexpr char kAdapterConfigFile[] = "adapter_config.json";
constexpr std::array<std::string_view, 2> kAdapterWeightFiles = {
    "adapter_model.safetensors", "adapter_model.bin"};

// The weight of the last layer of each kind of classifier, with PEFT's task
// type for it. The weight has one row for each label.
constexpr auto kClassifierOutputs =
    std::to_array<std::pair<const char*, const char*>>({
        {"classifier.out_proj.weight", "SEQ_CLS"},
        {"classification_head.out_proj.weight", "SEQ_CLS"},
        {"classifier.weight", "TOKEN_CLS"},
        {"score.weight", "TOKEN_CLS"},
    });

// Matches an adapter's tensors to the model's. Each is used at most once, so
// that the ones left over can be reported.
class Binder {
 public:
  Binder(const ModelPlan& plan, const Checkpoint& checkpoint,
         const AdapterConfig& config)
      : plan_(plan), config_(config) {
    for (const auto& [name, tensor] : checkpoint.tensors())
      left_[name] = &tensor;
  }

  TensorChange Bind(const TensorSpec& spec) {
    const std::string module(ParentOf(spec.name));
    const std::string kind = spec.name.substr(module.size());
    TensorChange change = {.replacement = Take(spec.name, spec.shape)};
    if (change.replacement == nullptr)
      change.replacement =
          Take(absl::StrCat(module, ".base_layer", kind), spec.shape);
    if (change.replacement == nullptr && !spec.old_name.empty())
      change.replacement = Take(spec.old_name, spec.shape);
    if (kind == ".weight" && spec.shape.size() == 2)
      BindMatrices(module, spec.shape[0], spec.shape[1], change);
    if (kind == ".bias" && scales_.contains(module)) {
      change.bias = Take(module + ".lora_B.bias", spec.shape);
      change.scale = scales_[module];
    }
    return change;
  }

  std::vector<std::string> Left() const {
    std::vector<std::string> names;
    names.reserve(left_.size());
    for (const auto& [name, tensor] : left_) names.push_back(name);
    return names;
  }

  const absl::Status& status() const { return status_; }

 private:
  // Returns `name` as the adapter spells it. The base prefix depends on whether
  // the adapter was trained on the model's body alone, or with a head.
  std::string Spelling(const std::string& name) const {
    return left_.contains(name) ? name : plan_.OtherSpelling(name);
  }

  void Refuse(const std::string& name, std::string_view why) {
    status_.Update(
        absl::InvalidArgumentError(absl::StrCat("tensor ", name, ": ", why)));
  }

  // Returns null if there is no such tensor.
  const Checkpoint::Tensor* Take(const std::string& name,
                                 const std::vector<int64_t>& shape) {
    const auto found = left_.extract(Spelling(name));
    if (!found) return nullptr;
    const TensorView& view = found.mapped()->view;
    if (!IsFloatingPoint(view)) Refuse(name, "it is not floating point");
    if (view.shape != shape)
      Refuse(name,
             absl::StrCat("its shape is ", FormatShape(view.shape),
                          ", but this model calls for ", FormatShape(shape),
                          "; is it the adapter's base?"));
    return found.mapped();
  }

  const Checkpoint::Tensor* Require(const std::string& name,
                                    const std::vector<int64_t>& shape) {
    const Checkpoint::Tensor* tensor = Take(name, shape);
    if (tensor == nullptr) Refuse(name, "it is missing");
    return tensor;
  }

  void BindMatrices(const std::string& module, int64_t rows, int64_t columns,
                    TensorChange& change) {
    change.transposed = left_.contains(Spelling(module + ".lora_embedding_A"));
    const std::string a = Spelling(
        module + (change.transposed ? ".lora_embedding_A" : ".lora_A.weight"));
    if (!left_.contains(a)) return;
    const std::vector<int64_t>& shape = left_[a]->view.shape;
    const int64_t rank =
        shape.empty() ? 1 : std::max<int64_t>(shape.front(), 1);
    if (change.transposed) std::swap(rows, columns);
    change.a = Require(a, {rank, columns});
    change.b = Require(
        module + (change.transposed ? ".lora_embedding_B" : ".lora_B.weight"),
        {rows, rank});
    if (config_.dora && change.transposed)
      Refuse(a, "esmark does not merge DoRA into a table of embeddings");
    if (config_.dora)
      change.magnitude = Require(module + ".lora_magnitude_vector", {rows});
    change.scale = scales_[module] =
        config_.Scale(a.substr(0, a.rfind(".lora_")), static_cast<int>(rank));
  }

  const ModelPlan& plan_;
  const AdapterConfig& config_;
  std::map<std::string, const Checkpoint::Tensor*> left_;
  std::map<std::string, double> scales_;  // By module.
  absl::Status status_;
};

void AddLowRankUpdate(const Array& b, const Array& a, double scale,
                      bool transposed, Array& sum) {
  std::vector<float> product(a.columns());
  for (int64_t row = 0; row < b.rows(); ++row) {
    std::ranges::fill(product, 0);
    for (int64_t k = 0; k < a.rows(); ++k) {
      const auto factor = static_cast<float>(scale * b.row(row)[k]);
      std::ranges::transform(product, a.row(k), product.begin(),
                             [factor](float total, float value) {
                               return total + factor * value;
                             });
    }
    const int64_t first = transposed ? row : row * sum.columns();
    const int64_t stride = transposed ? sum.columns() : 1;
    for (int64_t i = 0; i < a.columns(); ++i)
      sum.values[first + i * stride] += product[i];
  }
}

void ScaleRowsTo(absl::Span<const float> norms, Array& matrix) {
  for (int64_t row = 0; row < matrix.rows(); ++row) {
    double squares = 0;
    for (const double value : matrix.row(row)) squares += value * value;
    const auto factor = static_cast<float>(norms[row] / std::sqrt(squares));
    for (float& value : matrix.row(row)) value *= factor;
  }
}

}  // namespace

HostTensor TensorChange::Merge(const HostTensor& tensor,
                               TensorReader& reader) const {
  Array merged = tensor.ToArray();
  if (a != nullptr)
    AddLowRankUpdate(reader.Read(*b).ToArray(), reader.Read(*a).ToArray(),
                     scale, transposed, merged);
  if (bias != nullptr) {
    std::ranges::transform(merged.values, reader.Read(*bias).values(),
                           merged.values.begin(), [&](float value, float more) {
                             return static_cast<float>(value + scale * more);
                           });
  }
  if (magnitude != nullptr)
    ScaleRowsTo(reader.Read(*magnitude).values(), merged);
  return HostTensor(std::move(merged));
}

bool Adapter::IsIn(const std::filesystem::path& folder) {
  std::error_code ignored;
  const auto has = [&](std::string_view name) {
    return std::filesystem::exists(folder / name, ignored);
  };
  return has(kAdapterConfigFile) ||
         std::ranges::any_of(kAdapterWeightFiles, has);
}

absl::StatusOr<std::unique_ptr<Adapter>> Adapter::Open(
    const std::filesystem::path& folder) {
  if (std::error_code ignored;
      !IsIn(folder) && std::filesystem::exists(folder / "config.json", ignored))
    return absl::InvalidArgumentError(
        folder.string() +
        " holds no adapter, but a whole model; give it as the model");
  auto adapter = std::make_unique<Adapter>();
  adapter->folder_ = std::filesystem::absolute(folder);
  const std::filesystem::path config = folder / kAdapterConfigFile;
  ABSL_ASSIGN_OR_RETURN(adapter->config_text_, ReadFile(config, 1 << 20));
  ABSL_ASSIGN_OR_RETURN(
      AdapterConfig parsed,
      WithContext(config.native(),
                  AdapterConfig::Parse(adapter->config_text_)));
  adapter->config_ = std::make_shared<AdapterConfig>(std::move(parsed));
  ABSL_ASSIGN_OR_RETURN(adapter->checkpoint_,
                        Checkpoint::Open(folder, kAdapterWeightFiles));
  adapter->checkpoint_.RemovePrefix("base_model.model.");
  return adapter;
}

absl::StatusOr<std::string> Adapter::BaseModel() const {
  if (config_->base_model.empty())
    return absl::InvalidArgumentError(
        "the adapter does not name its base model");
  std::error_code ignored;
  const std::filesystem::path beside = folder_ / config_->base_model;
  if (std::filesystem::is_directory(beside, ignored)) return beside.string();
  const std::string& revision = config_->revision;
  if (revision.empty() || revision == "main") return config_->base_model;
  return absl::InvalidArgumentError(absl::StrCat(
      "the adapter is for revision ", revision, " of ", config_->base_model,
      ", and esmark cannot choose a revision"));
}

absl::StatusOr<std::string> Adapter::Configure(
    const std::string& base_config) const {
  std::string task = config_->task;
  int64_t labels = 0;
  for (const auto& [name, task_of_name] : kClassifierOutputs) {
    const auto found = checkpoint_.tensors().find(name);
    if (found == checkpoint_.tensors().end() ||
        found->second.view.shape.empty())
      continue;
    task = task_of_name;
    labels = found->second.view.shape.front();
  }
  ABSL_ASSIGN_OR_RETURN(Json config, ParseJson(base_config));
  if ((task != "SEQ_CLS" && task != "TOKEN_CLS") || !config.is_object())
    return base_config;
  config["architectures"] = {task == "SEQ_CLS" ? "ForSequenceClassification"
                                               : "ForTokenClassification"};
  if (labels > 0) config["num_labels"] = labels;
  // PEFT does not save the label names, so users put a config.json that has
  // them beside the adapter.
  if (const absl::StatusOr<std::string> text = ReadConfig(folder_); text.ok()) {
    ABSL_ASSIGN_OR_RETURN(
        const Json own,
        WithContext((folder_ / "config.json").native(), ParseJson(*text)));
    for (const char* field : {"id2label", "problem_type"}) {
      if (own.contains(field)) config[field] = own[field];
    }
  }
  return DumpJson(config);
}

absl::Status Adapter::Bind(const ModelPlan& plan) {
  Binder binder(plan, checkpoint_, *config_);
  for (const BlockPlan& block : plan.blocks) {
    for (const TensorSpec& spec : block.Tensors()) {
      if (const TensorChange change = binder.Bind(spec);
          change.replacement != nullptr || change.IsUpdate())
        changes_[spec.name] = change;
    }
  }
  ABSL_RETURN_IF_ERROR(
      WithContext(checkpoint_.path().native(), binder.status()));
  std::vector<std::string> left = binder.Left();
  const auto drop = [&](const std::string& module) {
    return std::erase_if(left, [&](std::string_view name) {
             return plan.Unprefixed(name).starts_with(module + ".");
           }) > 0;
  };
  drop("pooler");  // No output depends on the pooler.
  changes_contact_head_ = plan.contact_head && drop(*plan.contact_head);
  const std::string& architecture = plan.description.architecture;
  if (!left.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        checkpoint_.path().string(), " has tensors that do not fit ",
        architecture, " of transformers: ", FirstFew(left),
        ". If the base is right, save the model after PEFT's "
        "merge_and_unload()"));
  }
  if (!changes_.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      checkpoint_.path().string(), " changes no tensor of ", architecture));
}

const TensorChange* Adapter::ChangeOf(const std::string& tensor) const {
  const auto found = changes_.find(tensor);
  return found == changes_.end() ? nullptr : &found->second;
}

std::string Adapter::Sha256() const {
  return esmark::internal::Sha256(esmark::internal::Sha256(config_text_) +
                                  checkpoint_.Sha256());
}

}  // namespace esmark::internal
