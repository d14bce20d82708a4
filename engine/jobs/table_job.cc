#include "engine/jobs/table_job.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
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
#include "base/text/format.h"
#include "engine/jobs/input/protein_set.h"
#include "engine/proteins/protein_model.h"

namespace esmark::internal::jobs {
namespace {

using WriteRow = absl::FunctionRef<absl::Status(
    std::string_view id, const std::vector<std::string>& cells)>;

absl::Status ComputeInOrder(const Job& job, const TableTask& task,
                            int batch_tokens, int most_residues,
                            ProteinSet& proteins, WriteRow write) {
  std::vector<ProteinSet::Record> records = proteins.records();
  std::ranges::sort(records, {}, &ProteinSet::Record::position);
  Meter meter("proteins", job.quiet);
  for (size_t first = 0; first < records.size();) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    std::vector<TokenIds> batch;
    for (int64_t tokens = 0;
         tokens < batch_tokens && first + batch.size() < records.size();
         tokens += std::ssize(batch.back())) {
      ABSL_ASSIGN_OR_RETURN(
          const TokenIds ids,
          proteins.Load(records[first + batch.size()].protein));
      batch.push_back(
          Excerpt(ids, 0, std::min(ResidueCount(ids), most_residues)));
    }
    const auto show = [&](double share) {
      const double done = static_cast<double>(first) +
                          share * static_cast<double>(batch.size());
      meter.Update(static_cast<int64_t>(done),
                   done / static_cast<double>(records.size()));
    };
    ABSL_RETURN_IF_ERROR(task.compute(
        batch,
        [&](size_t protein, const std::vector<std::string>& cells) {
          return write(records[first + protein].id, cells);
        },
        show));
    show(1);
    first += batch.size();
  }
  return absl::OkStatus();
}

absl::Status DropMasked(const Job& job, std::string_view refusal,
                        ProteinSet& proteins) {
  std::set<int64_t> masked;
  for (const ProteinSet::Record& record : proteins.records()) {
    ABSL_ASSIGN_OR_RETURN(const TokenIds ids, proteins.Load(record.protein));
    if (std::ranges::count(ids, kMaskId) == 0) continue;
    ABSL_RETURN_IF_ERROR(
        SkipOrRefuse(job, absl::StrCat(record.Place(job), ": ", refusal)));
    masked.insert(record.protein);
  }
  proteins.DropRecords([&](const ProteinSet::Record& record) {
    return masked.contains(record.protein);
  });
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> RunTableJob(
    const Job& job, LongPolicy long_policy,
    absl::FunctionRef<absl::StatusOr<TableTask>(const Engine&)> plan) {
  ABSL_RETURN_IF_ERROR(CheckNotOverwritten(job.out, job.fastas));
  ABSL_ASSIGN_OR_RETURN(const std::string_view separator,
                        SeparatorOfTable(job.out));
  ABSL_ASSIGN_OR_RETURN(OutputStream output, OutputStream::Open(job.out));
  ABSL_ASSIGN_OR_RETURN(const TempFolder scratch, TempFolder::Create());
  ABSL_ASSIGN_OR_RETURN(WorkFile spool,
                        WorkFile::Open(scratch.path() / "spool"));
  ABSL_ASSIGN_OR_RETURN(ProteinSet proteins,
                        ProteinSet::Read(job, std::move(spool)));
  ABSL_ASSIGN_OR_RETURN(const Engine engine, LoadEngine(job));
  ABSL_ASSIGN_OR_RETURN(const TableTask task, plan(engine));
  const int trained = WindowResidues(engine.description());
  ABSL_RETURN_IF_ERROR(ApplyLongPolicy(job, long_policy, trained,
                                       engine.description().max_tokens - 2,
                                       proteins));
  if (!task.refusal_of_masks.empty()) {
    ABSL_RETURN_IF_ERROR(DropMasked(job, task.refusal_of_masks, proteins));
  }
  ABSL_RETURN_IF_ERROR(proteins.CheckAnyIsLeft(job));

  const auto write = [&](std::string_view id,
                         const std::vector<std::string>& cells) {
    return output.Append(absl::StrCat(CsvName(id), separator,
                                      absl::StrJoin(cells, separator), "\n"));
  };
  ABSL_RETURN_IF_ERROR(write("id", task.columns));
  ABSL_RETURN_IF_ERROR(ComputeInOrder(
      job, task, engine.batch_tokens(),
      long_policy == LongPolicy::kTruncate ? trained : kMaxResidues, proteins,
      write));
  ABSL_RETURN_IF_ERROR(output.Finish());
  return absl::StrCat(job.out.string(), ": ", task.content, " for ",
                      Counted(proteins.records().size(), "record"), ", by ",
                      ModelName(job), ", ", task.remark,
                      engine.report().SeededTensors().empty()
                          ? ""
                          : absl::StrCat(", ", kSeededRemark));
}

absl::StatusOr<std::string> NumberCell(double value) {
  if (std::isfinite(value)) return absl::StrFormat("%.8g", value);
  return NotFiniteError("an output");
}

}  // namespace esmark::internal::jobs
