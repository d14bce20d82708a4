#include "engine/jobs/scoring/wild_types.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/jobs/input/protein_set.h"

namespace esmark::internal::jobs {
namespace {

bool HasCell(const VariantTable& table, int column, std::string_view text) {
  return absl::IsCancelled(table.ForEachRow(
      [&](int64_t /*line*/, const std::vector<std::string>& cells) {
        return absl::StripAsciiWhitespace(cells[column]) == text
                   ? absl::CancelledError()
                   : absl::OkStatus();
      }));
}

}  // namespace

absl::StatusOr<WildTypes> ReadWildTypes(const ScoreJob& job) {
  WildTypes records;
  std::vector<WildType>& found = records.chosen;
  absl::flat_hash_set<std::string> ids;
  LookalikeWarnings warnings;
  std::string hint;
  bool has_skipped = false;
  ABSL_RETURN_IF_ERROR(ForEachRecord(job, [&](int file, FastaRecord& record) {
    if (!job.id.empty() && record.id != job.id) {
      records.other_ids.insert(record.id);
      if (hint.empty() && absl::StrContainsIgnoreCase(record.id, job.id))
        hint =
            absl::StrCat("; give the exact id, as in --id '", record.id, "'");
      return absl::OkStatus();
    }
    const auto refuse = [&](std::string_view cause) {
      const std::string fault = absl::StrCat(
          PlaceInInput(job, file, record.line, record.id), ": ", cause);
      // The one record that was asked for cannot be skipped.
      if (!job.id.empty())
        return absl::InvalidArgumentError(
            absl::StrCat(InputName(job), ": ", fault));
      has_skipped = true;
      return SkipOrRefuse(job, fault);
    };
    if (!record.protein.ok()) return refuse(record.protein.status().message());
    if (!ids.insert(record.id).second)
      return refuse(
          "duplicate id; --ids header or --ids number names records otherwise");
    if (absl::c_linear_search(*record.protein, kMaskId))
      return refuse(
          "<mask> cannot be scored; `esmark likelihood --per-site` fills it "
          "in");
    warnings.Add(record.id, *record.protein);
    found.push_back({record.id, *std::move(record.protein)});
    return absl::OkStatus();
  }));
  if (found.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(InputName(job), ": there is no record ", job.id, hint));
  }
  // The table may have been meant for a record that was left out.
  if (has_skipped && found.size() == 1 && !job.table.empty() &&
      job.id_column.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        InputName(job),
        " has one valid record among several. Name it, as in --id '",
        found.front().id, "', or give --id-column"));
  }
  warnings.Notify(job);
  return records;
}

absl::StatusOr<int> FindIdColumn(const ScoreJob& job, const VariantTable& table,
                                 const WildTypes& records) {
  const std::vector<WildType>& wild_types = records.chosen;
  if (!job.id_column.empty()) return table.Column(job.id_column);
  if (job.table.empty())
    return wild_types.size() == 1 ? -1 : table.Column("id");
  if (wild_types.size() == 1 && records.other_ids.empty()) return -1;
  absl::flat_hash_set<std::string_view> ids(records.other_ids.begin(),
                                            records.other_ids.end());
  for (const WildType& wild_type : wild_types) ids.insert(wild_type.id);
  constexpr int kMostExaminedColumns = 100;
  std::vector<int> fitting;
  for (int column = 0; column < std::min<int64_t>(std::ssize(table.header()),
                                                  kMostExaminedColumns);
       ++column) {
    if (absl::c_all_of(table.FirstCells(column), [&](const std::string& cell) {
          return ids.contains(absl::StripAsciiWhitespace(cell));
        }))
      fitting.push_back(column);
  }
  // Do not guess when the ids are record numbers, since any column of small
  // numbers could be mistaken for them.
  const bool is_plain =
      fitting.size() == 1 && job.ids != FastaOptions::Ids::kNumber;
  if (wild_types.size() == 1)
    return is_plain && HasCell(table, fitting.front(), job.id) ? fitting.front()
                                                               : -1;
  if (is_plain) return fitting.front();
  return absl::InvalidArgumentError(
      absl::StrCat(InputName(job),
                   " has more than one record. If all rows are of one, name "
                   "it, as in --id '",
                   wild_types.front().id,
                   "'. Otherwise give --id-column the column of ids"));
}

}  // namespace esmark::internal::jobs
