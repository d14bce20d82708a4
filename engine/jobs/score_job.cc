#include "engine/jobs/score_job.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/files/output_file.h"
#include "base/process/interrupt.h"
#include "base/status.h"
#include "base/terminal/meter.h"
#include "base/text/csv.h"
#include "engine/jobs/protein_set.h"
#include "engine/jobs/variant_rows.h"
#include "engine/proteins/protein_model.h"
#include "engine/text/fasta.h"
#include "result/statistics.h"

namespace esmark {
namespace {

constexpr char kScoreColumn[] = "esm_score";

struct WildType {
  std::string id;
  TokenIds ids;
};

absl::StatusOr<WildType> ReadWildType(const ScoreJob& job) {
  std::optional<WildType> found;
  std::string hint;
  ABSL_RETURN_IF_ERROR(
      ReadFasta(job.fasta, [&](FastaRecord& record) -> absl::Status {
        if (!job.id.empty() && record.id != job.id) {
          if (hint.empty() && absl::StrContainsIgnoreCase(record.id, job.id))
            hint = absl::StrCat("; give the whole id, as in --id '", record.id,
                                "'");
          return absl::OkStatus();
        }
        ABSL_RETURN_IF_ERROR(
            WithContext(record.Place(), record.protein.status()));
        if (found) {
          return absl::InvalidArgumentError(absl::StrCat(
              record.Place(),
              record.id == found->id
                  ? ": duplicate id"
                  : absl::StrCat(": there is more than one record; name the "
                                 "wild type, as in --id '",
                                 found->id, "'")));
        }
        if (absl::c_linear_search(*record.protein, kMaskId))
          return absl::InvalidArgumentError(record.Place() +
                                            ": <mask> cannot be scored");
        found = {record.id, *record.protein};
        return absl::OkStatus();
      }));
  if (!found)
    return absl::InvalidArgumentError(
        absl::StrCat("there is no record ", job.id, hint));
  if (LooksLikeDna(found->ids)) WarnOfDna(job, found->id, 1);
  return *found;
}

std::string FullScan(const TokenIds& wild_type, int offset) {
  std::string text = "mutant\n";
  for (const Mutation& mutation : SingleSubstitutions(wild_type, offset))
    absl::StrAppend(&text, ToString(mutation), "\n");
  return text;
}

// A table whose every row has been checked.
struct Assay {
  VariantTable table;
  VariantRows rows;
  std::vector<double> measured;  // By row.
};

absl::StatusOr<Assay> ReadAssay(const ScoreJob& job, std::string_view text,
                                const TokenIds& wild_type) {
  ABSL_ASSIGN_OR_RETURN(
      VariantTable table,
      VariantTable::Parse(text, job.column.empty()
                                    ? DefaultColumns(job.options.method)
                                    : std::vector{job.column}));
  if (table.title_lines() > 0)
    job.notify(absl::StrCat("notice: the ", table.title_lines(),
                            " line(s) above the header are taken for a title"));
  Assay assay = {std::move(table)};
  if (!IsPage(job.out) && assay.table.Column(kScoreColumn).ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("it has a column ", kScoreColumn,
                     " already; rename that to keep both"));
  }
  if (!job.measured.empty()) {
    ABSL_ASSIGN_OR_RETURN(assay.measured, assay.table.Numbers(job.measured));
  }
  ABSL_ASSIGN_OR_RETURN(
      assay.rows, ReadVariantRows(assay.table, wild_type, job.options, job));
  if (IsPage(job.out) &&
      std::ranges::none_of(assay.rows.variants, [](const Variant& each) {
        return each.substitutions.size() == 1;
      })) {
    return absl::InvalidArgumentError(
        "a heat map shows single substitutions, and it has none; write a .csv "
        "file");
  }
  return assay;
}

absl::StatusOr<std::vector<double>> Compute(
    const ScoreJob& job, const TokenIds& wild_type,
    absl::Span<const Variant> variants) {
  ABSL_ASSIGN_OR_RETURN(Engine engine, LoadEngine(job));
  if (const int window = WindowTokens(engine.description());
      std::ssize(wild_type) > window) {
    job.notify(
        absl::StrFormat("notice: the wild type has %d residues, and is scored "
                        "in windows of %d tokens",
                        ResidueCount(wild_type), window));
  }
  Meter meter("passes");
  ScoreOptions options = job.options;
  options.progress = [&](int64_t done, int64_t all) {
    meter.Update(done, static_cast<double>(done) / static_cast<double>(all));
    return CheckInterrupt();
  };
  ABSL_ASSIGN_OR_RETURN(std::vector<double> scores,
                        ScoreVariants(engine, wild_type, variants, options));
  if (std::ranges::all_of(scores,
                          [](double score) { return std::isfinite(score); }))
    return scores;
  return absl::DataLossError(
      "a score is not finite; check the model and the machine with `esmark "
      "qualify`");
}

std::string Correlation(const ScoreJob& job, const Assay& assay,
                        absl::Span<const double> scores) {
  std::vector<double> measured;
  std::vector<double> predicted;
  for (size_t row = 0, variant = 0; row < assay.measured.size(); ++row) {
    if (!assay.rows.scored[row]) continue;
    const double score = scores[variant++];
    if (!std::isfinite(assay.measured[row])) continue;
    measured.push_back(assay.measured[row]);
    predicted.push_back(score);
  }
  const double rho = Spearman(measured, predicted);
  return absl::StrFormat(
      "Spearman %s with column %s, over %d of %d rows",
      std::isnan(rho) ? "is undefined" : absl::StrFormat("%.4f", rho),
      job.measured, measured.size(), assay.measured.size());
}

absl::Status WriteTable(const Assay& assay, absl::Span<const double> scores,
                        std::string_view separator, OutputStream& output) {
  const auto write_row = [&](const std::vector<std::string>& cells,
                             std::string_view last) {
    std::string line;
    for (const std::string& cell : cells)
      absl::StrAppend(&line, CsvCell(cell), separator);
    return output.Append(absl::StrCat(line, last, "\n"));
  };
  ABSL_RETURN_IF_ERROR(write_row(assay.table.header(), kScoreColumn));
  size_t row = 0;
  size_t variant = 0;
  return assay.table.ForEachRow(
      [&](int64_t /*line*/,
          const std::vector<std::string>& cells) -> absl::Status {
        ABSL_RETURN_IF_ERROR(CheckInterrupt());
        return write_row(cells, assay.rows.scored[row++]
                                    ? absl::StrFormat("%.6f", scores[variant++])
                                    : "");
      });
}

ScorePicture PictureOf(const ScoreJob& job, const WildType& wild_type,
                       absl::Span<const Variant> variants,
                       absl::Span<const double> scores) {
  ScorePicture picture = {
      .id = wild_type.id,
      .offset = job.options.offset,
      .model =
          std::filesystem::path(absl::StripSuffix(job.model, "/")).filename(),
      .method =
          std::string(kMethodNames[static_cast<int>(job.options.method)])};
  for (int token = 1; token <= ResidueCount(wild_type.ids); ++token)
    picture.wild_type += kVocabulary[wild_type.ids[token]];
  int64_t others = 0;
  // Cells are translucent, so a replicate must not be drawn over its twin.
  std::set<std::pair<int, int32_t>> drawn;
  for (size_t i = 0; i < variants.size(); ++i) {
    if (variants[i].substitutions.size() != 1) {
      ++others;
      continue;
    }
    const auto [token, id] = variants[i].substitutions.front();
    if (drawn.emplace(token, id).second)
      picture.cells.push_back({token - 1, kVocabulary[id].front(), scores[i]});
  }
  if (others > 0) {
    picture.remarks.push_back(absl::StrCat(
        others, " variants are not single substitutions, and are not shown"));
    job.notify("notice: " + picture.remarks.back());
  }
  return picture;
}

}  // namespace

absl::StatusOr<std::string> RunScoreJob(
    const ScoreJob& job,
    absl::FunctionRef<std::string(const ScorePicture&)> draw) {
  ABSL_RETURN_IF_ERROR(CheckSpares(job.out, {job.fasta, job.table}));
  const absl::StatusOr<std::string_view> separator = SeparatorOfTable(job.out);
  if (!separator.ok() && !IsPage(job.out))
    return absl::InvalidArgumentError(absl::StrCat(
        separator.status().message(), ", or in .html for a heat map"));
  ABSL_ASSIGN_OR_RETURN(const WildType wild_type,
                        WithContext(InputName(job), ReadWildType(job)));
  ABSL_ASSIGN_OR_RETURN(
      const std::string text,
      job.table.empty() ? FullScan(wild_type.ids, job.options.offset)
                        : ReadFile(job.table == "-" ? "/dev/stdin" : job.table,
                                   VariantTable::kMaxBytes));
  ABSL_ASSIGN_OR_RETURN(
      const Assay assay,
      WithContext(job.table.string(), ReadAssay(job, text, wild_type.ids)));
  ABSL_ASSIGN_OR_RETURN(OutputStream output, OutputStream::Open(job.out));

  ABSL_ASSIGN_OR_RETURN(const std::vector<double> scores,
                        Compute(job, wild_type.ids, assay.rows.variants));
  std::string summary = absl::StrFormat(
      "%s: %d variants of %s, by %s", job.out.string(), scores.size(),
      wild_type.id, kMethodNames[static_cast<int>(job.options.method)]);
  if (job.engine.init_missing) absl::StrAppend(&summary, ", ", kSeededRemark);
  const std::string correlation =
      job.measured.empty() ? "" : Correlation(job, assay, scores);
  if (IsPage(job.out)) {
    ScorePicture picture =
        PictureOf(job, wild_type, assay.rows.variants, scores);
    if (job.engine.init_missing) picture.remarks.emplace_back(kSeededRemark);
    if (!correlation.empty()) picture.remarks.push_back(correlation);
    ABSL_RETURN_IF_ERROR(output.Append(draw(picture)));
  } else {
    ABSL_RETURN_IF_ERROR(WriteTable(assay, scores, *separator, output));
  }
  ABSL_RETURN_IF_ERROR(output.Finish());
  return correlation.empty() ? summary
                             : absl::StrCat(summary, "\n", correlation);
}

}  // namespace esmark
