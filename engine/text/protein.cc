#include "engine/text/protein.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

namespace esmark {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

constexpr std::array<int8_t, 256> kIdOfLetter = [] {
  std::array<int8_t, 256> table = {};
  for (size_t id = kFirstResidueId; id < kVocabulary.size(); ++id) {
    const char letter = kVocabulary[id].front();
    if (letter >= 'A' && letter <= 'Z')
      table[letter] = table[letter - 'A' + 'a'] = static_cast<int8_t>(id);
  }
  return table;
}();

bool ConsumeMask(std::string_view& text) {
  constexpr std::string_view kMask = kVocabulary[kMaskId];
  if (!absl::StartsWithIgnoreCase(text, kMask)) return false;
  text.remove_prefix(kMask.size());
  return true;
}

}  // namespace

std::optional<int32_t> IdOfLetter(char letter) {
  const int32_t id =
      static_cast<uint8_t>(kIdOfLetter[static_cast<uint8_t>(letter)]);
  return id == 0 ? std::nullopt : std::optional(id);
}

absl::Status ProteinReader::Add(std::string_view text) {
  while (!text.empty()) {
    const char next = text.front();
    if (const std::optional<int32_t> id = IdOfLetter(next); id && !stopped_) {
      ids_.push_back(*id);
      text.remove_prefix(1);
    } else if (absl::ascii_isspace(next) || next == '*') {
      stopped_ |= next == '*';
      text.remove_prefix(1);
    } else if (!stopped_ && ConsumeMask(text)) {
      ids_.push_back(kMaskId);
    } else if (!absl::ConsumePrefix(&text, kNoBreakSpace)) {
      return Refuse(text);
    }
    if (std::ssize(ids_) > kMaxResidues + 1) {
      return absl::InvalidArgumentError(absl::StrCat(
          "it is longer than the limit of ", kMaxResidues, " residues"));
    }
  }
  return absl::OkStatus();
}

absl::Status ProteinReader::Refuse(std::string_view rest) const {
  const char next = rest.front();
  const size_t place = ids_.size();
  if (next == '>') {
    return absl::InvalidArgumentError(
        absl::StrFormat("the header \"%.60s\" lacks a line break before it, so "
                        "its record cannot be read either",
                        rest));
  }
  if (stopped_) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a stop, *, is inside the sequence, after residue ", place - 1));
  }
  if (next == '-' || next == '.') {
    return absl::InvalidArgumentError(absl::StrFormat(
        "an alignment gap, '%c', stands at residue %d; remove the gaps", next,
        place));
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "unknown letter '%s' at residue %d%s",
      absl::CHexEscape(rest.substr(0, 1)), place,
      absl::ascii_toupper(next) == 'J' ? "; ESM has no J, so write L, I or X"
                                       : ""));
}

absl::StatusOr<TokenIds> ProteinReader::Finish() {
  TokenIds ids = std::exchange(*this, {}).ids_;
  if (ids.size() == 1)
    return absl::InvalidArgumentError("it is empty: there is no residue");
  ids.push_back(kEosId);
  return ids;
}

absl::StatusOr<TokenIds> ReadProtein(std::string_view text) {
  ProteinReader reader;
  ABSL_RETURN_IF_ERROR(reader.Add(text));
  return reader.Finish();
}

bool LooksLikeDna(const TokenIds& protein) {
  int64_t bases = 0;
  int kinds = 0;
  for (const char base : std::string_view("ACGTUN")) {
    const int64_t count = std::ranges::count(protein, IdOfLetter(base));
    bases += count;
    kinds += count > 0 ? 1 : 0;
  }
  // Short peptides, and linkers such as GGGGT, use these letters too.
  const int residues = ResidueCount(protein);
  return residues >= 12 && kinds >= 3 && 20 * bases >= 19 * residues;
}

}  // namespace esmark
