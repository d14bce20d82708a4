// Cases for the rules of docs/loading.md: where each tensor comes from, device
// maps, and which models may be split across devices.

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/json.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/cases/small_model.h"
#include "engine/checkpoint/safetensors.h"

namespace esmark::internal::conformance {
namespace {

constexpr char kEsm[] = "esm-token-classifier";  // It has 11 layers.

// The state that a Rule's `collect` works with. Each fact is recorded in the
// evidence as 1 if it holds, and as 0 if not.
struct RuleContext {
  absl::Status Refusal(const std::string& fact, Labels options,
                       std::string_view cause) {
    ABSL_ASSIGN_OR_RETURN(const int refused,
                          model.Refuses(session, std::move(options), cause));
    evidence[fact] = Scalar(refused);
    return absl::OkStatus();
  }

  // Loads the model and returns its inspection report. Unless `label` is empty,
  // also runs the model and keeps its outputs under `label`.
  absl::StatusOr<Inspection> Load(std::string_view label, Labels options = {}) {
    ABSL_ASSIGN_OR_RETURN(const auto subject,
                          model.Start(session, std::move(options)));
    if (!label.empty()) {
      ABSL_RETURN_IF_ERROR(
          CollectParity(*subject, model.golden(), label, session, evidence));
    }
    return subject->Inspect();
  }

  void Note(const std::string& fact, bool holds) {
    evidence[fact] = Scalar(holds ? 1 : 0);
  }

  Session& session;
  const SmallModel& model;
  Evidence evidence;
};

struct Rule {
  std::string id;
  std::string model;
  absl::Status (*collect)(RuleContext&);
  std::vector<std::string> facts;
  std::vector<std::string>
      parities;  // Labels of outputs that must match the golden.
  Capability needs = Capability::kLoading;
  // Most rules test only esmark's own messages and reports, and not a machine.
  int last_edition = 3;
};

Case LoadingCase(const Rule& rule) {
  const auto collect = [=](Session& session) -> absl::StatusOr<Evidence> {
    ABSL_ASSIGN_OR_RETURN(const SmallModel model,
                          SmallModel::Create(rule.model));
    RuleContext context = {session, model};
    ABSL_RETURN_IF_ERROR(rule.collect(context));
    return std::move(context.evidence);
  };
  const auto judge = [=](const Evidence& evidence, const Criteria& criteria) {
    std::vector<Check> checks;
    checks.reserve(rule.facts.size());
    for (const std::string& fact : rule.facts)
      checks.push_back(
          {"not_" + fact, std::abs(1 - ScalarOf(evidence, fact)), 0});
    for (const std::string& label : rule.parities)
      CheckParity(evidence, FamilyGoldens().at(rule.model), label, criteria,
                  checks);
    return checks;
  };
  return {.id = rule.id,
          .collect = collect,
          .judge = judge,
          .needs = rule.needs,
          .first_edition = 2,
          .last_edition = rule.last_edition};
}

std::string OriginOf(const Inspection& inspection, std::string_view name) {
  const auto found =
      std::ranges::find(inspection.tensors, name, &Inspection::Tensor::name);
  return found == inspection.tensors.end() ? "" : found->origin;
}

absl::Status MissingTensor(RuleContext& context) {
  Arrays tensors = context.model.Tensors();
  tensors.erase("classifier.weight");
  ABSL_RETURN_IF_ERROR(context.model.Write(EncodeArrays(tensors)));
  ABSL_RETURN_IF_ERROR(
      context.Refusal("refused_by_name", {}, "classifier.weight"));
  ABSL_ASSIGN_OR_RETURN(const Inspection inspection,
                        context.Load("", {{"init_missing", "1"}}));
  context.Note("seeded_alone",
               OriginOf(inspection, "classifier.weight") == "seeded" &&
                   std::ranges::count(inspection.tensors, "seeded",
                                      &Inspection::Tensor::origin) == 1);
  return absl::OkStatus();
}

absl::Status TiedAliases(RuleContext& context) {
  bool tied = true;
  for (const std::string alias : {"model.encoder.embed_tokens",
                                  "model.decoder.embed_tokens", "lm_head"}) {
    Arrays tensors = context.model.Tensors();
    tensors[alias + ".weight"] =
        tensors.extract("model.shared.weight").mapped();
    ABSL_RETURN_IF_ERROR(context.model.Write(EncodeArrays(tensors)));
    ABSL_ASSIGN_OR_RETURN(const Inspection inspection, context.Load(alias));
    tied &= OriginOf(inspection, alias + ".weight") == "file" &&
            OriginOf(inspection, "model.shared.weight") == "tied";
  }
  context.Note("reported_as_tied", tied);
  return absl::OkStatus();
}

absl::Status BadFiles(RuleContext& context) {
  const std::string sound = EncodeArrays(context.model.Tensors());
  ABSL_RETURN_IF_ERROR(context.model.Write(sound.substr(0, sound.size() - 1)));
  ABSL_RETURN_IF_ERROR(
      context.Refusal("truncation_refused", {}, "model.safetensors"));
  ABSL_RETURN_IF_ERROR(
      context.model.Write("<html><body>Sign in</body></html>"));
  return context.Refusal("page_refused", {}, "HTML");
}

absl::Status OneReadEach(RuleContext& context) {
  std::vector<std::string> entries;
  for (const auto& [name, tensor] : context.model.Tensors()) {
    entries.push_back(absl::StrFormat(
        R"("%s": "%s")", name, entries.size() % 2 == 0 ? "cpu" : "cpu:0"));
  }
  ABSL_ASSIGN_OR_RETURN(
      const Inspection inspection,
      context.Load("mapped",
                   {{"device_map", "{" + absl::StrJoin(entries, ",") + "}"}}));
  context.Note(
      "read_once",
      inspection.tensor_reads + inspection.unused.size() == entries.size());
  context.Note("one_device", inspection.devices.size() == 1);
  return absl::OkStatus();
}

absl::Status BadMaps(RuleContext& context) {
  std::string map =
      R"({"esm.embeddings": "cpu", "esm.encoder.emb_layer_norm_after": "cpu", "classifier": "cpu")";
  // "layer.1" does not cover "layer.10".
  for (int layer = 0; layer < 10; ++layer)
    absl::StrAppend(&map, R"(, "esm.encoder.layer.)", layer, R"(": "cpu")");
  ABSL_RETURN_IF_ERROR(context.Refusal(
      "gap_refused", {{"device_map", map + "}"}}, "esm.encoder.layer.10"));
  return context.Refusal(
      "disk_refused", {{"device_map", R"({"": "cpu", "classifier": "disk"})"}},
      "disk");
}

// Returns an accelerator that the run already uses, as a JSON value for a
// device map. Any other accelerator may be absent, broken or somebody else's.
absl::StatusOr<std::string> AcceleratorUnderTest(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const SubjectRecord* subject, session.record());
  std::vector<std::string> devices = DevicesOf(*subject);
  devices.insert(devices.begin(), session.launch().device);
  std::erase(devices, "cpu");
  return devices.empty() ? "0" : DumpJson(devices.front());
}

absl::Status Split(RuleContext& context) {
  ABSL_ASSIGN_OR_RETURN(const std::string accelerator,
                        AcceleratorUnderTest(context.session));
  const std::string map =
      absl::StrFormat(R"({"esm.encoder.layer.1": %s, "": "cpu"})", accelerator);
  ABSL_ASSIGN_OR_RETURN(const Inspection inspection,
                        context.Load("split", {{"device_map", map}}));
  const std::vector<std::string>& devices = inspection.devices;
  const bool ordered = devices.size() == 2 && devices[1] == "cpu";
  context.Note("first_seen_order", ordered);
  context.Note(
      "longest_prefix",
      ordered && !inspection.tensors.empty() &&
          std::ranges::all_of(inspection.tensors, [&](const Inspection::Tensor&
                                                          tensor) {
            return tensor.device ==
                   devices[tensor.name.starts_with("esm.encoder.layer.1.") ? 0
                                                                           : 1];
          }));
  return absl::OkStatus();
}

absl::Status Gating(RuleContext& context) {
  // Empty the weights file, since the refusals must not depend on the weights.
  ABSL_RETURN_IF_ERROR(context.model.Write(""));
  const std::string& name = context.model.golden().architecture;
  ABSL_RETURN_IF_ERROR(
      context.Refusal("flag_refused", {{"model_parallel", "true"}}, name));
  ABSL_RETURN_IF_ERROR(context.Refusal("others_named",
                                       {{"model_parallel", "true"}},
                                       "T5ForConditionalGeneration"));
  return context.Refusal("map_refused",
                         {{"device_map", R"({"": "cpu", "model.decoder": 0})"}},
                         "EsmForMaskedLM");
}

}  // namespace

std::vector<Case> LoadingCases() {
  return {
      LoadingCase({"loading/missing-tensor",
                   kEsm,
                   MissingTensor,
                   {"refused_by_name", "seeded_alone"}}),
      LoadingCase({"loading/tied-aliases",
                   "bart",
                   TiedAliases,
                   {"reported_as_tied"},
                   {"model.encoder.embed_tokens", "model.decoder.embed_tokens",
                    "lm_head"}}),
      LoadingCase({"loading/bad-files",
                   kEsm,
                   BadFiles,
                   {"truncation_refused", "page_refused"}}),
      LoadingCase({"map/one-read-each",
                   kEsm,
                   OneReadEach,
                   {"read_once", "one_device"},
                   {"mapped"}}),
      LoadingCase(
          {"map/refusals", kEsm, BadMaps, {"gap_refused", "disk_refused"}}),
      LoadingCase({"map/split",
                   kEsm,
                   Split,
                   {"first_seen_order", "longest_prefix"},
                   {"split"},
                   Capability::kSeveralDevices,
                   kEdition}),
      LoadingCase({"gating/refusals",
                   "bart",
                   Gating,
                   {"flag_refused", "others_named", "map_refused"}}),
  };
}

}  // namespace esmark::internal::conformance
