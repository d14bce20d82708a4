#include "qualify/quality.h"

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "conformance/cases/predictions.h"
#include "conformance/cases/quality.h"
#include "qualify/plan.h"

namespace esmark::internal::qualify {

conformance::Criteria CriteriaIn(const Result& result, const ModelRecord& model,
                                 std::string_view subject) {
  if (result.settings.open) return conformance::Criteria::Open(model);
  return {model, PrecisionOf(result, subject).precision().value(),
          EditionOf(result)};
}

std::vector<QualityRecord> DeriveQuality(const Bundle& bundle) {
  const Result& result = bundle.result;
  std::vector<QualityRecord> records;
  for (const ModelRecord& model : result.models) {
    for (const SubjectRecord& subject : result.subjects) {
      const conformance::Evidence evidence = bundle.EvidenceOf(
          {.id = conformance::IdFor(conformance::kQualityCase, model.name),
           .subject = subject.label});
      std::optional<QualityRecord> record = conformance::QualityOf(
          evidence, CriteriaIn(result, model, subject.label));
      if (!record) continue;
      record->model = model.name;
      record->subject = subject.label;
      records.push_back(*std::move(record));
    }
  }
  return records;
}

std::vector<PredictionRecord> DerivePredictions(const Bundle& bundle) {
  std::vector<PredictionRecord> records;
  for (const ModelRecord& model : bundle.result.models) {
    for (const SubjectRecord& subject : bundle.result.subjects) {
      const std::optional<PredictionRecord> found = conformance::PredictionsOf(
          bundle.EvidenceOf({.id = conformance::IdFor(
                                 conformance::kPredictionsCase, model.name),
                             .subject = subject.label}),
          model.problem_type);
      if (found)
        records.push_back({model.name, subject.label, found->predictions,
                           found->changed, found->largest_change});
    }
  }
  return records;
}

}  // namespace esmark::internal::qualify
