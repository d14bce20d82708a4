#include "engine/jobs/scoring/variant_rows.h"

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "engine/text/notation.h"
#include "engine/text/protein.h"

namespace esmark::internal::jobs {
namespace {

using Cells = std::vector<std::string>;

constexpr char kSequenceColumn[] = "mutated_sequence";

// Returns whether the variant column holds whole sequences rather than names
// such as "A24G". This is decided once for the column, because otherwise a
// stray cell such as "NA" would be scored as a peptide. The header alone cannot
// decide it: ProteinGym's indel files have sequences under `mutant`.
bool HoldsSequences(const VariantTable& table, int shortest_wild_type) {
  int64_t balance = 0;
  for (const std::string& cell : table.FirstCells(table.variant_column())) {
    if (const auto name = ParseVariantName(cell); name.ok()) {
      balance -= name->mutations.empty() ? 0 : 1;
    } else if (2 * std::ssize(cell) > shortest_wild_type &&
               ReadProtein(cell).ok()) {
      ++balance;
    }
  }
  if (balance != 0) return balance > 0;
  return absl::StrContainsIgnoreCase(table.header()[table.variant_column()],
                                     "sequence");
}

// Returns whether any line of `text` has a cell that names a variant.
bool HasRowsWithin(std::string_view text) {
  return absl::c_any_of(absl::StrSplit(text, absl::ByAnyChar("\r\n\t,;|\"")),
                        [](std::string_view cell) {
                          const absl::StatusOr<NamedVariant> name =
                              ParseVariantName(cell);
                          return name.ok() && !name->mutations.empty();
                        });
}

// Distinguishes variants of the wild type from unrelated proteins, and from
// labels such as "parent", by the share of their 3-mers that occur in it.
class KmerSimilarity {
 public:
  explicit KmerSimilarity(const TokenIds& wild_type) {
    for (size_t i = 0; i + 2 < wild_type.size(); ++i)
      runs_.set(RunAt(wild_type, i));
  }

  bool IsSimilar(const TokenIds& protein) const {
    size_t shared = 0;
    for (size_t i = 0; i + 2 < protein.size(); ++i)
      shared += runs_[RunAt(protein, i)] ? 1 : 0;
    return 4 * shared >= protein.size() - 2;
  }

 private:
  static constexpr size_t kTokens = kVocabulary.size();

  static size_t RunAt(const TokenIds& ids, size_t i) {
    return (ids[i] * kTokens + ids[i + 1]) * kTokens + ids[i + 2];
  }

  std::bitset<kTokens * kTokens * kTokens> runs_;
};

absl::StatusOr<Variant> ReadSequenceCell(std::string_view cell,
                                         const TokenIds& wild_type) {
  // Check for these first, since "wildtype" and "none" are also valid peptides.
  if (const auto mutations = ParseMutations(cell);
      mutations.ok() && mutations->empty())
    return Variant();
  if (IsMissing(cell))
    return absl::InvalidArgumentError("there is no sequence");
  ABSL_ASSIGN_OR_RETURN(TokenIds sequence, ReadProtein(cell));
  if (absl::c_linear_search(sequence, kMaskId))
    return absl::InvalidArgumentError("<mask> cannot be scored");
  return VariantOf(std::move(sequence), wild_type);
}

// Returns whether `cell` holds a sequence that differs from that of `variant`.
bool Contradicts(std::string_view cell, const Variant& variant,
                 const TokenIds& wild_type) {
  const absl::StatusOr<TokenIds> protein = ReadProtein(cell);
  return !IsMissing(cell) && protein.ok() &&
         *protein != variant.ApplyTo(wild_type);
}

// Reads a table row by row.
class RowReader {
 public:
  RowReader(const ScoreJob& job, const VariantTable& table,
            const WildTypes& records, int id_column)
      : job_(job),
        table_(table),
        wild_types_(records.chosen),
        other_ids_(records.other_ids),
        id_column_(id_column),
        holds_sequences_(HoldsSequences(
            table,
            ResidueCount(std::ranges::min_element(wild_types_, {},
                                                  [](const WildType& each) {
                                                    return each.ids.size();
                                                  })
                             ->ids))),
        sequence_column_(
            holds_sequences_ ? -1 : table.Column(kSequenceColumn).value_or(-1)),
        rows_(wild_types_.size()),
        mismatches_(wild_types_.size()) {
    for (size_t i = 0; i < wild_types_.size(); ++i)
      index_by_id_[wild_types_[i].id] = i;
  }

  absl::Status Add(int64_t line, const Cells& cells) {
    line_ = line;
    const size_t row = row_count_++;
    if (absl::c_any_of(cells, [](const std::string& cell) {
          return absl::StrContains(cell, '\n') && HasRowsWithin(cell);
        }))
      Warn("row(s)",
           "have a quoted cell that swallows the rows below it, as between two "
           "ditto marks. Those rows are not scored; remove the quotes");
    const std::optional<size_t> protein = WildTypeOf(cells);
    if (!protein &&
        other_ids_.contains(absl::StripAsciiWhitespace(cells[id_column_]))) {
      Warn("row(s)",
           "are of other records than that of --id, and get no score");
      return absl::OkStatus();
    }
    if (!protein)
      return Refuse(
          absl::StrFormat("there is no record \"%.100s\"", cells[id_column_]));
    VariantRows& rows = rows_[*protein];
    rows.all.push_back(row);
    const TokenIds& wild_type = wild_types_[*protein].ids;
    const std::string& cell = cells[table_.variant_column()];
    const absl::StatusOr<NamedVariant> name =
        holds_sequences_ ? NamedVariant() : ParseVariantName(cell);
    if (!name.ok()) return Refuse(name.status().message());
    // HGVS tables list every measured variant, so these rows are not errors.
    if (name->has_hgvs_prefix && !name->unscorable_reason.empty()) {
      Warn("row(s)", "have a stop, a frameshift or the like, and get no score");
      return absl::OkStatus();
    }
    absl::StatusOr<Variant> variant =
        holds_sequences_ ? ReadSequenceCell(cell, wild_type)
                         : VariantOfName(*name, wild_type, job_.options.offset);
    if (!variant.ok()) {
      const bool is_misfit =
          name->unscorable_reason.empty() &&
          !VariantOf(name->mutations, wild_type, job_.options.offset).ok();
      return Refuse(variant.status().message(),
                    is_misfit ? protein : std::nullopt);
    }
    if (const absl::Status status =
            CheckScorable(*variant, job_.options.method);
        !status.ok())
      return Refuse(status.message());
    WarnOfOddities(*variant, *protein, cells);
    rows.scored.push_back(row);
    rows.variants.push_back(*std::move(variant));
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<VariantRows>> Finish() && {
    // Reject all of a protein's rows if most do not match it. With a wrong
    // offset, one row in twenty matches by chance, and would get the score of
    // another site.
    for (size_t protein = 0; protein < rows_.size(); ++protein) {
      if (mismatches_[protein].size() <= rows_[protein].variants.size())
        continue;
      const std::string fault =
          absl::StrCat(faults_[mismatches_[protein].front()],
                       ". Most rows do not match the wild type");
      if (rows_.size() == 1)
        return absl::InvalidArgumentError(
            absl::StrCat(fault, "; ", AdviceOnOffset(protein)));
      job_.notify(absl::StrCat("warning: ", fault, ", so no row of ",
                               wild_types_[protein].id, " gets a score"));
      rows_[protein].scored.clear();
      rows_[protein].variants.clear();
    }
    for (const std::string& fault : faults_)
      job_.notify("left without a score: " + fault);
    for (const auto& [what, found] : warnings_) {
      job_.notify(absl::StrFormat("warning: %d %s, the first on line %d, %s",
                                  found.count, found.noun, found.first_line,
                                  what));
    }
    if (absl::c_all_of(rows_, [](const VariantRows& each) {
          return each.variants.empty();
        }))
      return absl::InvalidArgumentError("it has no row that can be scored");
    return std::move(rows_);
  }

 private:
  struct Warning {
    std::string_view noun;
    int64_t first_line = 0;
    int64_t count = 0;
  };

  std::optional<size_t> WildTypeOf(const Cells& cells) const {
    if (id_column_ < 0) return 0;
    const auto found =
        index_by_id_.find(absl::StripAsciiWhitespace(cells[id_column_]));
    return found == index_by_id_.end() ? std::nullopt
                                       : std::optional(found->second);
  }

  void Warn(std::string_view noun, std::string_view what) {
    ++warnings_.try_emplace(what, Warning{noun, line_}).first->second.count;
  }

  void WarnOfOddities(const Variant& variant, size_t protein,
                      const Cells& cells) {
    const TokenIds& wild_type = wild_types_[protein].ids;
    if (holds_sequences_ && kinship_of_ != protein) {
      kinship_.emplace(wild_type);
      kinship_of_ = protein;
    }
    if (kinship_ && !kinship_->IsSimilar(variant.ApplyTo(wild_type)))
      Warn("sequence(s)", "have little in common with the wild type");
    if (sequence_column_ >= 0 &&
        Contradicts(cells[sequence_column_], variant, wild_type))
      Warn("sequence(s)",
           "are not the wild type with that row's mutations; the mutations are "
           "scored");
    if (!variant.other_length.empty() &&
        IsTruncation(variant.other_length, wild_type))
      Warn("sequence(s)", kTruncationWarning);
    if (absl::c_any_of(
            variant.substitutions, [](const Variant::Substitution& each) {
              return each.id >= kFirstResidueId + std::ssize(kResidues);
            }))
      Warn("row(s)",
           "change a residue to B, O, U, X or Z. They are scored as such, so "
           "if that means a stop, write *");
  }

  // Records an error in the current row, and returns it unless the job skips
  // invalid rows. If the error is that the row's residues do not match a wild
  // type, `misfit` is the index of that wild type.
  absl::Status Refuse(std::string_view fault,
                      std::optional<size_t> misfit = std::nullopt) {
    if (misfit) mismatches_[*misfit].push_back(faults_.size());
    faults_.push_back(
        absl::StrFormat("line %d, row %d: %s", line_, row_count_, fault));
    if (job_.skip_invalid) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(
        faults_.back(), "; ",
        misfit ? AdviceOnOffset(*misfit)
               : "--skip-invalid leaves such rows without a score"));
  }

  std::string AdviceOnOffset(size_t protein) const {
    std::set<Mutation> sites;
    table_
        .ForEachRow([&](int64_t /*line*/, const Cells& cells) {
          if (WildTypeOf(cells) != protein) return absl::OkStatus();
          const NamedVariant name =
              ParseVariantName(cells[table_.variant_column()])
                  .value_or(NamedVariant());
          for (const Mutation& each : name.mutations)
            sites.insert({each.number, each.from});
          return absl::OkStatus();
        })
        .IgnoreError();
    const std::vector<int> offsets =
        FittingOffsets({sites.begin(), sites.end()}, wild_types_[protein].ids);
    if (offsets.empty())
      return "no --offset fits every row, so check the wild type";
    if (offsets.size() > 1)
      return "several offsets fit, so look up the number of the wild type's "
             "first residue";
    return absl::StrCat("--offset ", offsets.front(), " would fit every row",
                        id_column_ < 0 ? "" : " of " + wild_types_[protein].id);
  }

  const ScoreJob& job_;
  const VariantTable& table_;
  const std::vector<WildType>& wild_types_;
  const absl::flat_hash_set<std::string>& other_ids_;
  const int id_column_;
  const bool holds_sequences_;
  // The column of whole sequences that accompanies the mutations, or -1.
  const int sequence_column_;
  absl::flat_hash_map<std::string_view, size_t> index_by_id_;

  int64_t line_ = 0;
  size_t row_count_ = 0;
  std::vector<VariantRows> rows_;
  std::vector<std::string> faults_;
  // For each wild type, the indexes in faults_ of rows that do not match it.
  std::vector<std::vector<size_t>> mismatches_;
  std::map<std::string_view, Warning> warnings_;
  std::optional<KmerSimilarity> kinship_;
  std::optional<size_t> kinship_of_;
};

}  // namespace

std::vector<std::string> DefaultColumns(ScoreOptions::Method method) {
  std::vector<std::string> columns = {"mutant",   "mutation",  "variant",
                                      "mutants",  "mutations", "variants",
                                      "hgvs_pro", "hgvsp"};
  columns.insert(method == ScoreOptions::Method::kPseudoLikelihood
                     ? columns.begin()
                     : columns.end(),
                 kSequenceColumn);
  return columns;
}

absl::StatusOr<std::vector<VariantRows>> ReadVariantRows(
    const ScoreJob& job, const VariantTable& table, const WildTypes& records) {
  if (table.title_lines() > 0) {
    const bool has_rows = HasRowsWithin(table.title());
    job.notify(absl::StrCat(
        has_rows ? "warning" : "notice", ": the ", table.title_lines(),
        " line(s) above the header are taken for a title",
        has_rows ? ", so the variants in them are not scored" : ""));
  }
  ABSL_ASSIGN_OR_RETURN(const int id_column, FindIdColumn(job, table, records));
  RowReader reader(job, table, records, id_column);
  ABSL_RETURN_IF_ERROR(table.ForEachRow([&](int64_t line, const Cells& cells) {
    return reader.Add(line, cells);
  }));
  return std::move(reader).Finish();
}

}  // namespace esmark::internal::jobs
