#include "qualify/verify.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/types/span.h"
#include "conformance/waivers.h"
#include "engine/hub/pins.h"
#include "engine/models/config_reader.h"
#include "qualify/plan.h"
#include "qualify/quality.h"
#include "report/analysis/speed.h"
#include "result/hardware_cases.h"
#include "result/verdict.h"

namespace esmark::internal::qualify {
namespace {

// Another build's libm may round the last digits differently.
bool Agree(double a, double b) {
  return (!std::isfinite(a) && !std::isfinite(b)) ||
         std::abs(a - b) <= 1e-9 * std::abs(b) + 1e-15;
}

bool HaveSameFigures(const QualityRecord& a, const QualityRecord& b) {
  using Quality = QualityRecord;
  return a.model == b.model && a.subject == b.subject && a.masks == b.masks &&
         std::ranges::all_of(
             std::array{&Quality::accuracy, &Quality::fp32_accuracy,
                        &Quality::perplexity, &Quality::fp32_perplexity,
                        &Quality::embedding_cosine, &Quality::scan_correlation},
             [&](double Quality::* figure) {
               return Agree(a.*figure, b.*figure);
             });
}

bool HaveSameChanges(const PredictionRecord& a, const PredictionRecord& b) {
  return a.model == b.model && a.subject == b.subject &&
         a.predictions == b.predictions && a.changed == b.changed &&
         Agree(a.largest_change, b.largest_change);
}

absl::Status CheckHasBudget(const NumberFormat& format, int edition) {
  ABSL_ASSIGN_OR_RETURN(const Precision precision,
                        ParsePrecision(format.name()));
  if (conformance::HasBudget(precision, edition)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(format.name(), " has no budget in edition ", edition));
}

class Verifier {
 public:
  explicit Verifier(const Bundle& bundle)
      : bundle_(bundle), result_(bundle.result) {}

  std::vector<std::string> Run(absl::Span<const Step> steps) {
    for (const ModelRecord& model : result_.models) VerifyModel(model);
    if (result_.subjects.empty()) AddObjection("subjects", "none is named");
    // Otherwise a bundle could drop its failed cases by claiming an old
    // edition.
    if (EditionOf(result_) < LeastEdition())
      AddObjection("suite", "it is older than the rest of the bundle");
    if (const int named = EditionOf({.suite = result_.suite});
        named < kEdition && named != EditionOf(result_))
      AddObjection("suite", "it is not that of edition ", result_.edition);
    std::set<const CaseRecord*> planned;
    for (const Step& step : steps) {
      for (const SubjectRecord& subject : result_.subjects) {
        const CaseRecord* record = FindRecord(step.CaseId(), subject.label);
        if (record == nullptr) {
          AddObjection(step.CaseId(), "it is missing");
        } else if (planned.insert(record).second) {
          VerifyCase(step, subject, *record);
        }
      }
    }
    for (const CaseRecord& judged : report::JudgeSpeed(result_))
      planned.insert(VerifyDerived(judged, "its samples"));
    for (const CaseRecord& judged : HardwareCasesOf(result_))
      planned.insert(VerifyDerived(judged, "the hardware's records"));
    for (const CaseRecord& record : result_.cases) {
      if (!planned.contains(&record))
        AddObjection(record.id, "it is repeated, or is no part of this run");
    }
    if (tensors_seen_ < bundle_.evidence.size())
      AddObjection("evidence", "some of it belongs to no case of this run");
    for (const BenchmarkRecord& benchmark : result_.benchmarks) {
      const CaseRecord* audit = FindRecord(
          absl::StrCat(kAuditPrefix, benchmark.id), benchmark.subject);
      if (audit == nullptr || audit->status != CaseStatus::kPass) {
        AddObjection(benchmark.id, "it has figures without checked answers");
      }
    }
    if (!std::ranges::equal(result_.quality, DeriveQuality(bundle_),
                            HaveSameFigures))
      AddObjection("quality", "its figures do not follow from its evidence");
    if (!std::ranges::equal(result_.predictions, DerivePredictions(bundle_),
                            HaveSameChanges))
      AddObjection("predictions",
                   "their figures do not follow from their evidence");
    if (result_.settings.open && result_.command != "bench")
      AddObjection("settings", "only a benchmark can be open");
    if (const Verdict verdict = DeriveVerdict(result_.cases);
        verdict != result_.verdict) {
      AddObjection("verdict", "it says ", Name(result_.verdict),
                   ", but its cases give ", Name(verdict));
    }
    return objections_;
  }

 private:
  template <typename... Parts>
  void AddObjection(std::string_view about, const Parts&... parts) {
    objections_.push_back(absl::StrCat(about, ": ", parts...));
  }

  const CaseRecord* FindRecord(const std::string& id,
                               const std::string& subject) const {
    const auto found =
        std::ranges::find_if(result_.cases, [&](const CaseRecord& record) {
          return record.id == id && record.subject == subject;
        });
    return found == result_.cases.end() ? nullptr : &*found;
  }

  // Returns the earliest edition that could have written this bundle's fields.
  int LeastEdition() const {
    const auto supports = [&](Capability capability) {
      return std::ranges::any_of(result_.subjects,
                                 [&](const SubjectRecord& subject) {
                                   return subject.Supports(capability);
                                 });
    };
    if (result_.edition != 0 || result_.settings.open ||
        result_.settings.random_weights || !result_.device_ceilings.empty())
      return 4;
    if (supports(Capability::kFallbacks) ||
        !result_.machine.topology.cores.empty())
      return 3;
    return supports(Capability::kLoading) ? 2 : 1;
  }

  // Checks the bundle's record of a case that is derived from `source` in
  // result.json rather than from evidence. `judged` is that case, derived
  // again. Returns the bundle's record, or null if it is missing.
  const CaseRecord* VerifyDerived(const CaseRecord& judged,
                                  std::string_view source) {
    const CaseRecord* record = FindRecord(judged.id, judged.subject);
    if (record == nullptr) {
      AddObjection(judged.id, "it is missing");
      return nullptr;
    }
    const bool excused = judged.failed() &&
                         record->status == CaseStatus::kWaived &&
                         IsWaived(*record);
    if ((record->status != judged.status && !excused) ||
        record->required != judged.required) {
      AddObjection(record->id, "it says ", Name(record->status), ", but ",
                   source, " give ", Name(judged.status));
    }
    VerifyChecks(*record, judged.checks);
    return record;
  }

  // Checks the model's record. Otherwise a bundle could replace the goldens
  // with expected outputs of its own.
  void VerifyModel(const ModelRecord& model) {
    const ModelPin* pin = FindPinByWeights(model.weights_sha256);
    if (pin != FindPin(model.name) ||
        (pin != nullptr && pin->name != model.name)) {
      AddObjection(model.name, "these are not its weights");
    }
    if (HasRandomWeights(model.name) != result_.settings.random_weights)
      AddObjection(model.name,
                   "the settings disagree on whether it is pretrained");
    // A bundle could drop the language-model head's cases by claiming to be of
    // a classifier.
    const bool is_classifier = !model.problem_type.empty();
    if (is_classifier != (result_.settings.classifier &&
                          model.name == result_.settings.model) ||
        (is_classifier && (pin != nullptr || result_.settings.random_weights)))
      AddObjection(model.name,
                   "the records disagree on whether it is a classifier");
    if ((model.truth == "goldens") != (pin != nullptr))
      AddObjection(model.name, "its truth is not the ", model.truth);
  }

  bool IsWaived(const CaseRecord& record) const {
    absl::CivilDay day;
    return absl::ParseCivilTime(result_.started.substr(0, 10), &day) &&
           std::ranges::any_of(result_.waivers, [&](const Waiver& waiver) {
             return waiver.id == record.id && !waiver.reason.empty() &&
                    conformance::IsInForce(waiver, day);
           });
  }

  void VerifyCase(const Step& step, const SubjectRecord& subject,
                  const CaseRecord& record) {
    const bool required = conformance::IsRequired(step.needs(), subject);
    if (step.workload != nullptr && record.status == CaseStatus::kPass &&
        std::ranges::none_of(
            result_.benchmarks, [&](const BenchmarkRecord& each) {
              return each.id == step.id && each.subject == record.subject;
            })) {
      AddObjection(step.id,
                   "its answers were checked, but its figures are gone");
    }
    if (required && !record.required)
      AddObjection(record.id, "it is required, but marked optional");
    if (!required && !record.checks.empty())
      AddObjection(record.id,
                   "it ran, but the subject is said not to support it");
    if (record.status == CaseStatus::kWaived && !IsWaived(record)) {
      AddObjection(record.id, "no waiver in force names it");
    }
    const conformance::Evidence evidence = bundle_.EvidenceOf(record);
    tensors_seen_ += evidence.size();
    if (evidence.empty()) {
      if (record.status == CaseStatus::kPass || !record.checks.empty())
        AddObjection(record.id, "it has no evidence");
      return;
    }
    const auto model =
        std::ranges::find(result_.models, step.model, &ModelRecord::name);
    if (model == result_.models.end() || model->layers < 1 ||
        model->layers > ConfigReader::kMaxSize || model->width < 1 ||
        FindPinByWeights(model->weights_sha256) != FindPin(model->name)) {
      AddObjection(record.id, "its model is not described");
      return;
    }
    const conformance::Criteria criteria =
        CriteriaIn(result_, *model, subject.label);
    CaseRecord judged;
    RecordChecks(step.test != nullptr
                     ? step.test->judge(evidence, criteria)
                     : step.workload->new_scenario()->Judge(evidence, criteria),
                 judged);
    const CaseStatus claimed = record.status == CaseStatus::kWaived
                                   ? CaseStatus::kFail
                                   : record.status;
    if (claimed != judged.status) {
      AddObjection(record.id, "it says ", Name(record.status),
                   ", but its evidence gives ", Name(judged.status));
    }
    VerifyChecks(record, judged.checks);
  }

  void VerifyChecks(const CaseRecord& record,
                    const std::vector<Check>& actual) {
    if (!std::ranges::equal(record.checks, actual, {}, &Check::metric,
                            &Check::metric)) {
      AddObjection(record.id, "its checks are not those of the case");
      return;
    }
    for (size_t i = 0; i < actual.size(); ++i) {
      const Check& claimed = record.checks[i];
      if (!Agree(claimed.value, actual[i].value)) {
        AddObjection(record.id, claimed.metric, " is given as ", claimed.value,
                     ", but is ", actual[i].value);
      }
      if (!Agree(claimed.limit, actual[i].limit)) {
        AddObjection(record.id, "the limit of ", claimed.metric,
                     " is given as ", claimed.limit, ", but is ",
                     actual[i].limit);
      }
    }
  }

  const Bundle& bundle_;
  const Result& result_;
  std::vector<std::string> objections_;
  size_t tensors_seen_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> Verify(const Bundle& bundle) {
  const Result& result = bundle.result;
  if (result.edition < 0 || result.edition > kEdition) {
    return absl::InvalidArgumentError(absl::StrCat(
        "edition ", result.edition, " is unknown to this esmark; upgrade it"));
  }
  if (const Settings& settings = result.settings; !settings.open) {
    ABSL_RETURN_IF_ERROR(CheckHasBudget(settings.precision, EditionOf(result)));
    for (const NumberFormat& format : settings.peer_precisions)
      ABSL_RETURN_IF_ERROR(CheckHasBudget(format, EditionOf(result)));
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<Step> steps, Plan(result));
  return Verifier(bundle).Run(steps);
}

}  // namespace esmark::internal::qualify
