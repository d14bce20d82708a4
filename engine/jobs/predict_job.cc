#include "engine/jobs/predict_job.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/text/csv.h"
#include "engine/jobs/table_job.h"
#include "engine/predict.h"

namespace esmark::internal::jobs {
namespace {

bool LabelsResidues(const ModelDescription& model) {
  return model.head == ModelDescription::Head::kTokenClassifier;
}

absl::StatusOr<std::vector<std::string>> PredictionCells(
    const ModelDescription& model, const TokenIds& protein, const Array& values,
    int64_t row) {
  std::vector<std::string> cells;
  if (LabelsResidues(model))
    cells = {absl::StrCat(row + 1), std::string(kVocabulary[protein[row + 1]])};
  cells.push_back(CsvCell(absl::StrJoin(
      PredictedLabels(values.row(row), model.problem), ";",
      [&](std::string* out, int label) { *out += model.LabelName(label); })));
  for (const float value : values.row(row)) {
    ABSL_ASSIGN_OR_RETURN(cells.emplace_back(), NumberCell(value));
  }
  return cells;
}

absl::StatusOr<TableTask> PlanPredictions(const Engine& engine) {
  // This empty request fails if the model has no classifier head.
  ABSL_RETURN_IF_ERROR(PredictIds(engine, {}).status());
  const ModelDescription& model = engine.description();
  TableTask task = {.content = "predictions",
                    .remark = absl::StrCat(
                        "as ", kProblemTypes[static_cast<int>(model.problem)])};
  if (LabelsResidues(model)) task.columns = {"position", "residue"};
  task.columns.emplace_back("label");
  for (int label = 0; label < model.logits; ++label)
    task.columns.push_back(CsvCell(model.LabelName(label)));
  task.compute = [&](absl::Span<const TokenIds> proteins, TableTask::AddRow add,
                     TableTask::ShowShare /*show*/) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Array> predictions,
                          PredictIds(engine, proteins));
    for (size_t i = 0; i < proteins.size(); ++i) {
      for (int64_t row = 0; row < predictions[i].rows(); ++row) {
        ABSL_ASSIGN_OR_RETURN(
            const std::vector<std::string> cells,
            PredictionCells(model, proteins[i], predictions[i], row));
        ABSL_RETURN_IF_ERROR(add(i, cells));
      }
    }
    return absl::OkStatus();
  };
  return task;
}

}  // namespace

absl::StatusOr<std::string> RunPredictJob(const PredictJob& job) {
  if (job.long_policy == LongPolicy::kWindow)
    return absl::InvalidArgumentError(
        "predictions cannot be windowed; choose another --long");
  return RunTableJob(job, job.long_policy, &PlanPredictions);
}

}  // namespace esmark::internal::jobs
