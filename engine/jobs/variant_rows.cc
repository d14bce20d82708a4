#include "engine/jobs/variant_rows.h"

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "engine/text/protein.h"

namespace esmark {
namespace {

using Cells = std::vector<std::string>;

constexpr char kSequenceColumn[] = "mutated_sequence";

// The whole column is of one kind, or a slip such as "NA" would be scored as a
// peptide. ProteinGym's indel files have sequences under `mutant`.
bool HoldsSequences(const VariantTable& table, const TokenIds& wild_type) {
  int64_t balance = 0;
  int rows = 0;
  table
      .ForEachRow([&](int64_t /*line*/, const Cells& cells) {
        const std::string& cell = cells[table.variant_column()];
        if (const auto mutations = ParseMutations(cell); mutations.ok()) {
          balance -= mutations->empty() ? 0 : 1;
        } else if (2 * std::ssize(cell) > ResidueCount(wild_type) &&
                   ReadProtein(cell).ok()) {
          ++balance;
        }
        return ++rows < 100 ? absl::OkStatus() : absl::CancelledError();
      })
      .IgnoreError();
  if (balance != 0) return balance > 0;
  return absl::StrContainsIgnoreCase(table.header()[table.variant_column()],
                                     "sequence");
}

// Such as "--offset 24 would fit", or nothing.
std::string AdviceOnOffset(const VariantTable& table, const TokenIds& wild_type,
                           int offset) {
  std::set<Mutation> sites;
  table
      .ForEachRow([&](int64_t /*line*/, const Cells& cells) {
        for (const Mutation& each :
             ParseMutations(cells[table.variant_column()])
                 .value_or(std::vector<Mutation>()))
          sites.insert({each.number, each.from});
        return absl::OkStatus();
      })
      .IgnoreError();
  std::vector<int> offsets =
      FittingOffsets({sites.begin(), sites.end()}, wild_type);
  if (offsets.empty() || absl::c_linear_search(offsets, offset)) return "";
  const int nearest = std::ranges::min(offsets, {}, [offset](int each) {
    return std::abs(int64_t{each} - offset);
  });
  return absl::StrCat(
      "--offset ", nearest, " would fit every row",
      offsets.size() > 1
          ? absl::StrCat(", as would ", offsets.size() - 1, " more")
          : "");
}

// Tells the wild type's variants from other proteins, and from labels such as
// "parent", by the runs of three residues that they share with it.
class Kinship {
 public:
  explicit Kinship(const TokenIds& wild_type) {
    for (size_t i = 0; i + 2 < wild_type.size(); ++i)
      runs_.set(RunAt(wild_type, i));
  }

  bool IsKin(const TokenIds& protein) const {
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

absl::StatusOr<Variant> ReadCell(std::string_view cell, bool is_sequence,
                                 const TokenIds& wild_type,
                                 const ScoreOptions& options) {
  if (!is_sequence) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Mutation> mutations,
                          ParseMutations(cell));
    return VariantOf(mutations, wild_type, options.offset);
  }
  // Words such as "wildtype" and "none" are peptides too.
  if (const auto mutations = ParseMutations(cell);
      mutations.ok() && mutations->empty())
    return Variant();
  if (IsMissing(cell))
    return absl::InvalidArgumentError("there is no sequence");
  ABSL_ASSIGN_OR_RETURN(TokenIds sequence, ReadProtein(cell));
  if (absl::c_linear_search(sequence, kMaskId))
    return absl::InvalidArgumentError("<mask> cannot be scored");
  Variant variant = VariantOf(std::move(sequence), wild_type);
  ABSL_RETURN_IF_ERROR(CheckScorable(variant, options.method));
  return variant;
}

// Whether `cell` spells out another protein than `variant` is.
bool Contradicts(std::string_view cell, const Variant& variant,
                 const TokenIds& wild_type) {
  const absl::StatusOr<TokenIds> protein = ReadProtein(cell);
  return !IsMissing(cell) && protein.ok() &&
         *protein != variant.ApplyTo(wild_type);
}

void WarnOfLines(const Job& job, absl::Span<const int64_t> lines,
                 std::string_view what) {
  if (lines.empty()) return;
  job.notify(
      absl::StrFormat("warning: %d sequence(s), the first on line %d, %s",
                      lines.size(), lines.front(), what));
}

}  // namespace

std::vector<std::string> DefaultColumns(ScoreOptions::Method method) {
  std::vector<std::string> columns = {"mutant",  "mutation",  "variant",
                                      "mutants", "mutations", "variants"};
  columns.insert(method == ScoreOptions::Method::kPseudoLikelihood
                     ? columns.begin()
                     : columns.end(),
                 kSequenceColumn);
  return columns;
}

absl::StatusOr<VariantRows> ReadVariantRows(const VariantTable& table,
                                            const TokenIds& wild_type,
                                            const ScoreOptions& options,
                                            const Job& job) {
  const bool sequences = HoldsSequences(table, wild_type);
  VariantRows rows;
  std::vector<std::string> faults;
  size_t misfits = 0;
  const Kinship kinship(wild_type);
  const int spelt_out =
      sequences ? -1 : table.Column(kSequenceColumn).value_or(-1);
  std::vector<int64_t> strangers;  // By line.
  std::vector<int64_t> contradictions;
  ABSL_RETURN_IF_ERROR(table.ForEachRow([&](int64_t line, const Cells& cells) {
    const std::string& cell = cells[table.variant_column()];
    absl::StatusOr<Variant> variant =
        ReadCell(cell, sequences, wild_type, options);
    rows.scored.push_back(variant.ok());
    if (variant.ok()) {
      if (sequences && !kinship.IsKin(variant->ApplyTo(wild_type)))
        strangers.push_back(line);
      if (spelt_out >= 0 && Contradicts(cells[spelt_out], *variant, wild_type))
        contradictions.push_back(line);
      rows.variants.push_back(*std::move(variant));
      return absl::OkStatus();
    }
    const bool misfit = !sequences && ParseMutations(cell).ok();
    misfits += misfit ? 1 : 0;
    faults.push_back(absl::StrFormat("line %d, row %d: %s", line,
                                     rows.scored.size(),
                                     variant.status().message()));
    if (job.skip_invalid) return absl::OkStatus();
    const std::string advice =
        misfit ? AdviceOnOffset(table, wild_type, options.offset) : "";
    return absl::InvalidArgumentError(absl::StrCat(
        faults.back(), "; ",
        !advice.empty() ? advice
        : misfit        ? "no --offset fits every row"
                        : "--skip-invalid leaves such rows without a score"));
  }));
  // With a wrong offset one row in twenty fits by chance, and would get the
  // score of another site.
  if (misfits > rows.variants.size()) {
    const std::string advice = AdviceOnOffset(table, wild_type, options.offset);
    return absl::InvalidArgumentError(
        absl::StrCat(faults.front(), ". Most rows do not match the wild type; ",
                     advice.empty() ? "check it, and --offset" : advice));
  }
  for (const std::string& fault : faults)
    job.notify("left without a score: " + fault);
  WarnOfLines(job, strangers, "have little in common with the wild type");
  WarnOfLines(job, contradictions,
              "are not the wild type with that row's mutations; the mutations "
              "are scored");
  if (rows.variants.empty())
    return absl::InvalidArgumentError("it has no row that can be scored");
  return rows;
}

}  // namespace esmark
