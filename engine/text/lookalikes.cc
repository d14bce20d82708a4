#include "engine/text/lookalikes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "engine/text/protein.h"
#include "engine/text/three_letter_codes.h"

namespace esmark::internal {
namespace {

// Returns up to `count` residues that follow the first `skipped` residues.
absl::Span<const int32_t> Residues(const TokenIds& protein, size_t skipped,
                                   size_t count) {
  return absl::MakeSpan(protein)
      .subspan(1, protein.size() - 2)
      .subspan(skipped, count);
}

std::string TokensAsText(absl::Span<const int32_t> ids) {
  std::string letters;
  for (const int32_t id : ids) letters += kVocabulary[id];
  return letters;
}

// Returns the fraction of residues that equal the preceding one.
double ShareOfRepeats(absl::Span<const int32_t> ids) {
  double repeats = 0;
  for (size_t i = 1; i < ids.size(); ++i)
    repeats += ids[i] == ids[i - 1] ? 1 : 0;
  return repeats / static_cast<double>(ids.size() - 1);
}

// Returns whether the second half looks like a line of per-residue labels. Such
// labels come in long runs, and double the sequence's length.
bool EndsInLabels(const TokenIds& protein) {
  const size_t half = ResidueCount(protein) / 2;
  return ResidueCount(protein) % 2 == 0 && half >= 10 &&
         ShareOfRepeats(Residues(protein, half, half)) > 0.65 &&
         ShareOfRepeats(Residues(protein, 0, half)) < 0.35;
}

// D and V make up 12% of the residues in proteins, but about 40% of the letters
// in Foldseek's 3Di strings.
bool LooksLikeStructureStates(const TokenIds& protein) {
  const int64_t common = std::ranges::count(protein, IdOfLetter('D')) +
                         std::ranges::count(protein, IdOfLetter('V'));
  const int residues = ResidueCount(protein);
  return residues >= 40 && protein[1] == IdOfLetter('D') &&
         3 * common >= residues;
}

// Returns whether `letters` is a concatenation of known words that includes a
// negative one, such as "NO". `has_denial` says whether the words before
// `letters` included one.
bool SpellsAbsence(std::string_view letters, bool has_denial) {
  constexpr auto kDenials = std::to_array<std::string_view>(
      {"ERROR", "MISSING", "NO", "NONE", "NOT", "NULL", "UNAVAILABLE",
       "UNDEFINED", "UNKNOWN"});
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"ANNOTATED", "APPLICABLE", "AVAILABLE", "CODING", "DATA", "FOR", "FOUND",
       "IS", "PEPTIDE", "PROTEIN", "SEQUENCE", "THIS", "TRANSCRIPT",
       "TRANSLATION", "UTR"});
  if (letters.empty()) return has_denial;
  for (const std::string_view word : kDenials) {
    if (letters.starts_with(word) &&
        SpellsAbsence(letters.substr(word.size()), true))
      return true;
  }
  for (const std::string_view word : kOthers) {
    if (letters.starts_with(word) &&
        SpellsAbsence(letters.substr(word.size()), has_denial))
      return true;
  }
  return false;
}

}  // namespace

bool IsPlaceholder(const TokenIds& protein) {
  constexpr int kMostLetters = 50;
  if (ResidueCount(protein) < 4 || ResidueCount(protein) > kMostLetters)
    return false;
  return SpellsAbsence(TokensAsText(Residues(protein, 0, kMostLetters)),
                       /*has_denial=*/false);
}

int LeadingThreeLetterCodes(const TokenIds& protein) {
  size_t codes = 0;
  while (LetterOfCode(TokensAsText(Residues(protein, 3 * codes, 3)))) ++codes;
  return static_cast<int>(codes);
}

std::optional<std::string_view> Lookalike(const TokenIds& protein) {
  if (LooksLikeDna(protein))
    return "DNA or RNA. ESM reads every letter as an amino acid, so translate "
           "first";
  if (EndsInLabels(protein))
    return "a protein and a line of labels. Both are read as residues, so "
           "remove any such lines";
  if (LooksLikeStructureStates(protein))
    return "Foldseek's 3Di states. ESM reads every letter as an amino acid";
  if (const int codes = LeadingThreeLetterCodes(protein);
      codes >= 3 && 3 * codes == ResidueCount(protein))
    return "three-letter codes. ESM reads every letter as a residue";
  if (const std::string start = TokensAsText(Residues(protein, 0, 4));
      start == "NA" || start == "NAN")
    return "the mark of a missing value, but is read as a peptide";
  return std::nullopt;
}

}  // namespace esmark::internal
