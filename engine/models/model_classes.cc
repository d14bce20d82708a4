#include "engine/models/model_classes.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/text/json.h"
#include "engine/models/cost.h"
#include "engine/models/families.h"

namespace esmark::internal {
namespace {

using enum Head::Kind;

constexpr auto kClasses = std::to_array<ModelClass>({
    {.name = "EsmForMaskedLM",
     .family = "esm",
     .plan = PlanEsm,
     .parallelizable = true},
    {.name = "EsmForSequenceClassification",
     .family = "esm",
     .plan = PlanEsm,
     .head = kSequenceClassifier,
     .parallelizable = true},
    {.name = "EsmForTokenClassification",
     .family = "esm",
     .plan = PlanEsm,
     .head = kTokenClassifier,
     .parallelizable = true},
    {.name = "EsmcForMaskedLM",
     .family = "esmc",
     .plan = PlanEsmC,
     .parallelizable = true},
    {.name = "EsmcForSequenceClassification",
     .family = "esmc",
     .plan = PlanEsmC,
     .head = kSequenceClassifier,
     .parallelizable = true},
    {.name = "EsmcForTokenClassification",
     .family = "esmc",
     .plan = PlanEsmC,
     .head = kTokenClassifier,
     .parallelizable = true},
    {.name = "T5ForConditionalGeneration",
     .family = "t5",
     .plan = PlanT5,
     .parallelizable = true},
    {"BartForConditionalGeneration", "bart", PlanBart},
    {"BartForSequenceClassification", "bart", PlanBart, kSequenceClassifier},
    {"MBartForConditionalGeneration", "mbart", PlanMBart},
    {"MarianMTModel", "marian", PlanMarian},
});

std::string NamesOf(absl::FunctionRef<bool(const ModelClass&)> chosen) {
  std::vector<std::string_view> names;
  for (const ModelClass& each : kClasses) {
    if (chosen(each)) names.push_back(each.name);
  }
  return absl::StrJoin(names, ", ");
}

// Returns the task suffix of a class name, such as "ForMaskedLM". Returns ""
// for a class without a head, such as BartModel.
std::string_view TaskOf(std::string_view name) {
  return name.substr(std::min(name.size(), name.rfind("For")));
}

// Returns the class of `family` that `name` selects. A name from config.json
// may be a subclass or a model without a head, so only its task suffix has to
// match. A name from the user must be one of kClasses.
absl::StatusOr<const ModelClass*> FindClass(const std::string& family,
                                            std::string_view name,
                                            bool from_config) {
  const auto in_family = [&](const ModelClass& each) {
    return each.family == family;
  };
  if (std::ranges::none_of(kClasses, in_family)) {
    return absl::InvalidArgumentError(
        absl::StrCat("model_type is ", DumpJson(family), ", but esmark runs ",
                     NamesOf([](const ModelClass&) { return true; })));
  }
  for (const ModelClass& each : kClasses) {
    const bool alike = from_config && (TaskOf(name).empty() ||
                                       TaskOf(name) == TaskOf(each.name));
    if (in_family(each) && (alike || absl::EqualsIgnoreCase(name, each.name)))
      return &each;
  }
  // Many fine-tuned ESM models name a custom class, but keep the masked
  // language model's head.
  if (from_config && family == "esm") return &kClasses.front();
  return absl::InvalidArgumentError(absl::StrCat(
      "esmark cannot run it as ", DumpJson(name),
      "; give EngineOptions::architecture one of ", NamesOf(in_family)));
}

void ReadLabels(const Json& json, ConfigReader& reader,
                ModelDescription& model) {
  // Without a problem_type, transformers trains a single output as a
  // regression.
  const bool is_one_value = model.logits == 1;
  const auto* problem = absl::c_find(
      kProblemTypes,
      reader.Text("problem_type",
                  std::string(is_one_value ? kProblemTypes.back()
                                           : kProblemTypes.front())));
  reader.Require(
      problem != kProblemTypes.end(),
      "problem_type must be one of " + absl::StrJoin(kProblemTypes, ", "));
  model.problem =
      static_cast<ModelDescription::Problem>(problem - kProblemTypes.begin());
  const Json names = json.value("id2label", Json());
  if (!names.is_object() || std::ssize(names) != model.logits) return;
  for (int label = 0; label < model.logits; ++label) {
    if (!names.contains(absl::StrCat(label))) return model.label_names.clear();
    const Json& name = names[absl::StrCat(label)];
    model.label_names.push_back(name.is_string() ? name.get<std::string>()
                                                 : DumpJson(name));
  }
}

}  // namespace

absl::Span<const ModelClass> ModelClasses() { return kClasses; }

absl::StatusOr<ModelPlan> PlanModel(std::string_view config,
                                    std::string_view architecture, int labels) {
  ABSL_ASSIGN_OR_RETURN(const Json json, ParseJson(config));
  ConfigReader reader(json);
  std::string family = reader.Text("model_type", "");
  // FastESM is ESM-2 with another attention kernel.
  if (family == "fast_esm") family = "esm";
  // ESM++ is another implementation of ESM C.
  if (family == "ESMplusplus") family = "esmc";
  const std::string name = architecture.empty()
                               ? reader.FirstText("architectures")
                               : std::string(architecture);
  ABSL_RETURN_IF_ERROR(reader.status());
  ABSL_ASSIGN_OR_RETURN(const ModelClass* chosen,
                        FindClass(family, name, architecture.empty()));
  reader.Require(labels >= 0 && labels <= ConfigReader::kMaxVocabulary,
                 "the number of labels is out of range");
  reader.Require(labels == 0 || chosen->head != kLanguageModel,
                 absl::StrCat(chosen->name,
                              " has no labels; choose a classifier with "
                              "EngineOptions::architecture"));
  reader.Require(reader.Count("pruned_heads") == 0,
                 "pruned_heads is not supported");
  if (labels == 0) {
    const int named = reader.Count("id2label");
    labels = reader.Integer("num_labels", 1, ConfigReader::kMaxVocabulary,
                            named > 0 ? named : 2);
  }
  ModelPlan plan = chosen->plan(reader, {chosen->head, labels});
  plan.description.head = chosen->head;
  if (chosen->head != kLanguageModel)
    ReadLabels(json, reader, plan.description);
  ABSL_RETURN_IF_ERROR(reader.status());
  plan.names_body_alone =
      architecture.empty() && TaskOf(name).empty() && name.ends_with("Model");
  plan.description.family = chosen->family;
  plan.description.architecture = chosen->name;
  plan.description.parallelizable = chosen->parallelizable;
  plan.description.cost = CostOf(plan);
  return plan;
}

absl::Status CheckParallelizable(const ModelDescription& model) {
  if (model.parallelizable) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      model.architecture,
      " is not parallelizable, so it must run on one device. These can be "
      "split: ",
      NamesOf([](const ModelClass& each) { return each.parallelizable; })));
}

}  // namespace esmark::internal
