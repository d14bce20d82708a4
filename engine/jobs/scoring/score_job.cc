#include "engine/jobs/scoring/score_job.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <limits>
#include <optional>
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
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "base/files/output_file.h"
#include "base/files/text_reader.h"
#include "base/process/interrupt.h"
#include "base/status.h"
#include "base/terminal/meter.h"
#include "base/text/csv.h"
#include "base/text/format.h"
#include "engine/jobs/scoring/measurements.h"
#include "engine/jobs/scoring/variant_rows.h"
#include "engine/jobs/scoring/wild_types.h"
#include "engine/proteins/protein_model.h"

namespace esmark::internal::jobs {
namespace {

constexpr char kScoreColumn[] = "esm_score";

std::string FullScan(const std::vector<WildType>& wild_types, int offset) {
  const bool has_ids = wild_types.size() > 1;
  std::string text = has_ids ? "id,mutant\n" : "mutant\n";
  for (const WildType& wild_type : wild_types) {
    const std::string quoted = absl::StrCat(
        "\"", absl::StrReplaceAll(wild_type.id, {{"\"", "\"\""}}), "\",");
    for (const Mutation& mutation : SingleSubstitutions(wild_type.ids, offset))
      absl::StrAppend(&text, has_ids ? quoted : "", ToString(mutation), "\n");
  }
  return text;
}

// A table whose every row has been checked.
struct Assay {
  VariantTable table;
  std::vector<VariantRows> rows;  // By wild type.
  std::optional<Measurements> measured;
};

absl::StatusOr<Assay> ReadAssay(const ScoreJob& job, std::string_view text,
                                const WildTypes& records) {
  ABSL_ASSIGN_OR_RETURN(
      VariantTable table,
      VariantTable::Parse(text, job.column.empty()
                                    ? DefaultColumns(job.options.method)
                                    : std::vector{job.column}));
  Assay assay = {std::move(table)};
  if (!IsPage(job.out) && assay.table.Column(kScoreColumn).ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("it has a column ", kScoreColumn,
                     " already; rename that to keep both"));
  }
  if (!job.measured.empty()) {
    ABSL_ASSIGN_OR_RETURN(assay.measured,
                          Measurements::Read(assay.table, job.measured));
  }
  ABSL_ASSIGN_OR_RETURN(assay.rows, ReadVariantRows(job, assay.table, records));
  if (IsPage(job.out) &&
      std::ranges::none_of(
          assay.rows.front().variants,
          [](const Variant& each) { return each.substitutions.size() == 1; })) {
    return absl::InvalidArgumentError(
        "a heat map shows single substitutions, and it has none; write a .csv "
        "file");
  }
  return assay;
}

// The scores of a table's rows.
class RowScores {
 public:
  void Set(size_t row, double score) {
    if (row >= scores_.size()) scores_.resize(row + 1, kNone);
    scores_[row] = score;
    ++count_;
  }

  // Returns the row's score, or NaN if it has none.
  double Of(size_t row) const {
    return row < scores_.size() ? scores_[row] : kNone;
  }

  std::vector<double> OfEach(absl::Span<const size_t> rows) const {
    std::vector<double> scores(rows.size());
    std::ranges::transform(rows, scores.begin(),
                           [&](size_t row) { return Of(row); });
    return scores;
  }

  int64_t count() const { return count_; }

 private:
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

  std::vector<double> scores_;
  int64_t count_ = 0;
};

absl::StatusOr<RowScores> ScoreRows(const ScoreJob& job,
                                    const std::vector<WildType>& wild_types,
                                    const Assay& assay) {
  ABSL_ASSIGN_OR_RETURN(const Engine engine, LoadEngine(job));
  RowScores by_row;
  Meter meter("passes", job.quiet);
  int64_t earlier_passes = 0;
  for (size_t i = 0; i < wild_types.size(); ++i) {
    const VariantRows& rows = assay.rows[i];
    if (rows.variants.empty()) continue;
    const TokenIds& wild_type = wild_types[i].ids;
    if (const int window = WindowTokens(engine.description());
        std::ssize(wild_type) > window) {
      job.notify(absl::StrFormat(
          "notice: %s has %d residues, and is scored in windows of %d tokens",
          wild_types[i].id, ResidueCount(wild_type), window));
    }
    ScoreOptions options = job.options;
    options.progress = [&](int64_t done, int64_t all) {
      const double share = static_cast<double>(done) / static_cast<double>(all);
      meter.Update(earlier_passes + done,
                   (static_cast<double>(i) + share) /
                       static_cast<double>(wild_types.size()));
      if (done == all) earlier_passes += all;
      return CheckInterrupt();
    };
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<double> scores,
        ScoreVariants(engine, wild_type, rows.variants, options));
    for (size_t variant = 0; variant < scores.size(); ++variant) {
      if (!std::isfinite(scores[variant])) return NotFiniteError("a score");
      by_row.Set(rows.scored[variant], scores[variant]);
    }
  }
  return by_row;
}

// Returns lines on how well the scores agree with the measurements. Each
// protein is reported separately, since their scores are on different scales.
std::vector<std::string> AgreementLines(const std::vector<WildType>& wild_types,
                                        const Assay& assay,
                                        const RowScores& scores) {
  std::vector<std::string> lines;
  for (size_t i = 0; assay.measured && i < wild_types.size(); ++i) {
    const std::vector<size_t>& rows = assay.rows[i].all;
    if (rows.empty()) continue;
    for (const std::string& line :
         assay.measured->Agreement(rows, scores.OfEach(rows)))
      lines.push_back(wild_types.size() == 1
                          ? line
                          : absl::StrCat(wild_types[i].id, ": ", line));
  }
  return lines;
}

absl::Status WriteScoredTable(const ScoreJob& job, const VariantTable& table,
                              const RowScores& scores,
                              std::string_view separator,
                              OutputStream& output) {
  int64_t escaped = 0;
  const auto write_row = [&](const std::vector<std::string>& cells,
                             std::string_view last) {
    std::string line;
    for (const std::string& cell : cells) {
      escaped += IsFormula(cell) ? 1 : 0;
      absl::StrAppend(&line, CsvCell(cell), separator);
    }
    return output.Append(absl::StrCat(line, last, "\n"));
  };
  ABSL_RETURN_IF_ERROR(write_row(table.header(), kScoreColumn));
  size_t row = 0;
  ABSL_RETURN_IF_ERROR(table.ForEachRow(
      [&](int64_t /*line*/,
          const std::vector<std::string>& cells) -> absl::Status {
        ABSL_RETURN_IF_ERROR(CheckInterrupt());
        const double score = scores.Of(row++);
        return write_row(
            cells, std::isnan(score) ? "" : absl::StrFormat("%.6f", score));
      }));
  if (escaped > 0)
    job.notify(absl::StrCat("notice: ", escaped,
                            " cell(s) got an apostrophe in front, so that a "
                            "spreadsheet does not run them as formulas"));
  return absl::OkStatus();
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
  // A table may have several rows for one variant.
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
        "The map shows only single substitutions, which leaves out ",
        Counted(others, "variant")));
    job.notify("notice: " + picture.remarks.back());
  }
  return picture;
}

// Adds to `picture` each row that has both a score and a measurement.
absl::Status AddMeasured(const VariantTable& table,
                         const Measurements& measurements,
                         const RowScores& scores, ScorePicture& picture) {
  picture.measured_column = measurements.column;
  if (!measurements.has_numbers) picture.classes = measurements.classes;
  size_t row = 0;
  return table.ForEachRow(
      [&](int64_t /*line*/, const std::vector<std::string>& cells) {
        const double score = scores.Of(row);
        const double value = measurements.values[row++];
        // The cell may be a whole sequence.
        const std::string& variant = cells[table.variant_column()];
        if (std::isfinite(score) && std::isfinite(value))
          picture.measured.push_back(
              {variant.size() <= 60 ? variant : absl::StrCat("row ", row),
               score, value});
        return absl::OkStatus();
      });
}

}  // namespace

absl::StatusOr<std::string> RunScoreJob(
    const ScoreJob& job,
    absl::FunctionRef<std::string(const ScorePicture&)> draw) {
  ABSL_RETURN_IF_ERROR(CheckNotOverwritten(job.out, job.fastas));
  ABSL_RETURN_IF_ERROR(CheckNotOverwritten(job.out, {job.table}));
  const absl::StatusOr<std::string_view> separator = SeparatorOfTable(job.out);
  if (!separator.ok() && !IsPage(job.out))
    return absl::InvalidArgumentError(absl::StrCat(
        separator.status().message(), ", or in .html for a heat map"));
  ABSL_ASSIGN_OR_RETURN(const WildTypes records, ReadWildTypes(job));
  const std::vector<WildType>& wild_types = records.chosen;
  if (IsPage(job.out) && wild_types.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("a heat map shows one protein; name it, as in --id '",
                     wild_types.front().id, "'"));
  }
  ABSL_ASSIGN_OR_RETURN(
      const std::string text,
      job.table.empty()
          ? FullScan(wild_types, job.options.offset)
          : WithContext(job.table.string(),
                        ReadText(job.table, VariantTable::kMaxBytes)));
  ABSL_ASSIGN_OR_RETURN(
      const Assay assay,
      WithContext(job.table.string(), ReadAssay(job, text, records)));
  ABSL_ASSIGN_OR_RETURN(OutputStream output, OutputStream::Open(job.out));

  ABSL_ASSIGN_OR_RETURN(const RowScores scores,
                        ScoreRows(job, wild_types, assay));
  std::vector<std::string> lines = AgreementLines(wild_types, assay, scores);
  if (IsPage(job.out)) {
    const VariantRows& rows = assay.rows.front();
    ScorePicture picture = PictureOf(job, wild_types.front(), rows.variants,
                                     scores.OfEach(rows.scored));
    if (job.engine.init_missing) picture.remarks.emplace_back(kSeededRemark);
    picture.remarks.insert(picture.remarks.end(), lines.begin(), lines.end());
    if (assay.measured) {
      ABSL_RETURN_IF_ERROR(
          AddMeasured(assay.table, *assay.measured, scores, picture));
    }
    ABSL_RETURN_IF_ERROR(output.Append(draw(picture)));
  } else {
    ABSL_RETURN_IF_ERROR(
        WriteScoredTable(job, assay.table, scores, *separator, output));
  }
  ABSL_RETURN_IF_ERROR(output.Finish());
  const auto proteins = std::ranges::count_if(
      assay.rows,
      [](const VariantRows& each) { return !each.variants.empty(); });
  lines.insert(
      lines.begin(),
      absl::StrFormat(
          "%s: %d variants of %s, with %s, by %s%s", job.out.string(),
          scores.count(),
          wild_types.size() == 1 ? wild_types.front().id
                                 : absl::StrCat(proteins, " protein(s)"),
          ModelName(job), kMethodNames[static_cast<int>(job.options.method)],
          job.engine.init_missing ? absl::StrCat(", ", kSeededRemark) : ""));
  return absl::StrJoin(lines, "\n");
}

}  // namespace esmark::internal::jobs
