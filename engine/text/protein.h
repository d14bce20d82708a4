// Parses and validates protein sequences from users. Unlike Tokenize(), this
// never drops or merges a residue.

#ifndef ESMARK_ENGINE_TEXT_PROTEIN_H_
#define ESMARK_ENGINE_TEXT_PROTEIN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {

// The limit on a protein's length. Titin, the longest protein that users
// commonly meet, has about 35,000 residues.
inline constexpr int kMaxResidues = 1'000'000;

// Returns the number of residues. `protein` must include cls and eos.
inline int ResidueCount(const TokenIds& protein) {
  return static_cast<int>(protein.size()) - 2;
}

// Returns the token id of a residue's letter in either case, or nullopt for any
// other character. ESM's vocabulary has every letter except J.
std::optional<int32_t> IdOfLetter(char letter);

// Returns the residues of `protein`, one letter each. A mask becomes X.
std::string LettersOf(const TokenIds& protein);

// Reads a protein that may span several lines. Letter case and white space are
// ignored, a final * or . is dropped, and <mask> is one residue. Any other
// character gives InvalidArgument, and so does text that is clearly not a
// protein, such as three-letter codes.
class ProteinReader {
 public:
  absl::Status Add(std::string_view text);

  // Returns the token ids, including cls and eos, and resets the reader.
  absl::StatusOr<TokenIds> Finish();

  // Returns whether a stop symbol, * or ., has been read.
  bool stopped() const { return stop_ != 0; }

  bool is_too_long() const { return ids_.size() > kMaxResidues + 1; }

 private:
  void AddLetter(char letter, int32_t id);
  absl::Status Refuse(std::string_view rest) const;

  TokenIds ids_ = {kClsId};
  char stop_ = 0;
  // Whether the first three letters form a separate word, as in "MET LYS".
  bool starts_with_word_ = false;
  // A bit mask of which of the first 16 letters are in lower case.
  uint16_t lower_case_ = 0;
};

absl::StatusOr<TokenIds> ReadProtein(std::string_view text);

// Returns whether `protein` is probably DNA or RNA. This is only a guess, since
// every nucleotide letter is also a residue.
bool LooksLikeDna(const TokenIds& protein);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TEXT_PROTEIN_H_
