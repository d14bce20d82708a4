#include "engine/jobs/predict_job.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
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
#include "base/files/file.h"
#include "base/files/output_file.h"
#include "base/process/interrupt.h"
#include "base/terminal/meter.h"
#include "base/text/csv.h"
#include "engine/jobs/protein_set.h"
#include "engine/predict.h"
#include "engine/proteins/protein_model.h"

namespace esmark {
namespace {

class PredictionTable {
 public:
  PredictionTable(const ModelDescription& model, std::string_view separator,
                  OutputStream& output)
      : model_(model), separator_(separator), output_(output) {}

  absl::Status WriteHeader() {
    std::vector<std::string> cells = {"id", "label"};
    if (has_residues())
      cells.insert(cells.begin() + 1, {"position", "residue"});
    for (int label = 0; label < model_.logits; ++label)
      cells.push_back(CsvCell(model_.LabelName(label)));
    return Write(cells);
  }

  absl::Status WriteRows(const std::string& id, const TokenIds& protein,
                         const Array& values) {
    if (!std::ranges::all_of(
            values.values, [](float value) { return std::isfinite(value); })) {
      return absl::DataLossError(
          absl::StrCat("the prediction for record ", id,
                       " is not finite; check the model and the machine with "
                       "`esmark qualify`"));
    }
    for (int64_t row = 0; row < values.rows(); ++row) {
      std::vector<std::string> cells = {CsvName(id)};
      if (has_residues())
        cells.insert(cells.end(), {absl::StrCat(row + 1),
                                   std::string(kVocabulary[protein[row + 1]])});
      cells.push_back(CsvCell(
          absl::StrJoin(PredictedLabels(values.row(row), model_.problem), ";",
                        [&](std::string* out, int label) {
                          *out += model_.LabelName(label);
                        })));
      for (const float value : values.row(row))
        cells.push_back(absl::StrFormat("%.8g", value));
      ABSL_RETURN_IF_ERROR(Write(cells));
    }
    return absl::OkStatus();
  }

 private:
  bool has_residues() const {
    return model_.head == ModelDescription::Head::kTokenClassifier;
  }

  absl::Status Write(const std::vector<std::string>& cells) {
    return output_.Append(absl::StrJoin(cells, separator_) + "\n");
  }

  const ModelDescription& model_;
  const std::string_view separator_;
  OutputStream& output_;
};

absl::Status PredictInOrder(const Engine& engine, int most_residues,
                            ProteinSet& proteins, PredictionTable& table) {
  std::vector<ProteinSet::Record> records = proteins.records();
  std::ranges::sort(records, {}, &ProteinSet::Record::line);
  Meter meter("proteins");
  for (size_t first = 0; first < records.size();) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    std::vector<TokenIds> batch;
    for (int64_t tokens = 0; tokens < engine.batch_tokens() &&
                             first + batch.size() < records.size();
         tokens += std::ssize(batch.back())) {
      ABSL_ASSIGN_OR_RETURN(
          const TokenIds ids,
          proteins.Load(records[first + batch.size()].protein));
      batch.push_back(
          Excerpt(ids, 0, std::min(ResidueCount(ids), most_residues)));
    }
    ABSL_ASSIGN_OR_RETURN(const std::vector<Array> predictions,
                          PredictIds(engine, batch));
    for (size_t i = 0; i < batch.size(); ++i, ++first) {
      ABSL_RETURN_IF_ERROR(
          table.WriteRows(records[first].id, batch[i], predictions[i]));
    }
    meter.Update(
        static_cast<int64_t>(first),
        static_cast<double>(first) / static_cast<double>(records.size()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> RunPredictJob(const PredictJob& job) {
  if (job.long_policy == LongPolicy::kWindow)
    return absl::InvalidArgumentError(
        "predictions cannot be windowed; choose another --long");
  ABSL_RETURN_IF_ERROR(CheckSpares(job.out, {job.fasta}));
  ABSL_ASSIGN_OR_RETURN(const std::string_view separator,
                        SeparatorOfTable(job.out));
  ABSL_ASSIGN_OR_RETURN(OutputStream output, OutputStream::Open(job.out));
  ABSL_ASSIGN_OR_RETURN(const TempFolder scratch, TempFolder::Create());
  ABSL_ASSIGN_OR_RETURN(WorkFile spool,
                        WorkFile::Open(scratch.path() / "spool"));
  ABSL_ASSIGN_OR_RETURN(ProteinSet proteins,
                        ProteinSet::Read(job, std::move(spool)));
  ABSL_ASSIGN_OR_RETURN(const Engine engine, LoadEngine(job));
  // Running nothing refuses a model that has no such head.
  ABSL_RETURN_IF_ERROR(PredictIds(engine, {}).status());
  const ModelDescription& model = engine.description();
  ABSL_RETURN_IF_ERROR(ApplyLongPolicy(job, job.long_policy,
                                       WindowResidues(model),
                                       model.max_tokens - 2, proteins));
  if (proteins.records().empty())
    return absl::InvalidArgumentError(InputName(job) + ": no record is left");

  PredictionTable table(model, separator, output);
  ABSL_RETURN_IF_ERROR(table.WriteHeader());
  ABSL_RETURN_IF_ERROR(PredictInOrder(engine,
                                      job.long_policy == LongPolicy::kTruncate
                                          ? WindowResidues(model)
                                          : kMaxResidues,
                                      proteins, table));
  ABSL_RETURN_IF_ERROR(output.Finish());
  const size_t count = proteins.records().size();
  return absl::StrCat(job.out.string(), ": predictions for ", count,
                      count == 1 ? " record" : " records", ", by ", job.model,
                      ", as ", kProblemTypes[static_cast<int>(model.problem)],
                      engine.report().SeededTensors().empty()
                          ? ""
                          : absl::StrCat(", ", kSeededRemark));
}

}  // namespace esmark
