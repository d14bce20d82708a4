// Proteins as people write them. Unlike Tokenize(), this never drops or merges
// a residue.

#ifndef ESMARK_ENGINE_TEXT_PROTEIN_H_
#define ESMARK_ENGINE_TEXT_PROTEIN_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/text/tokenizer.h"

namespace esmark {

// Titin, the longest protein that is commonly met, has about 35,000.
inline constexpr int kMaxResidues = 1'000'000;

// `protein` has its cls and eos.
inline int ResidueCount(const TokenIds& protein) {
  return static_cast<int>(protein.size()) - 2;
}

// The id of a residue's letter, in either case. ESM knows all letters but J.
std::optional<int32_t> IdOfLetter(char letter);

// Reads a protein that may come in several lines. Letter case and blanks do not
// matter, a final * or . is dropped, and <mask> is one residue. Anything else
// is InvalidArgument, and so are letters that are plainly no protein.
class ProteinReader {
 public:
  absl::Status Add(std::string_view text);

  // Returns the ids, with cls and eos, and starts anew.
  absl::StatusOr<TokenIds> Finish();

  // Whether a stop has been read.
  bool stopped() const { return stop_ != 0; }

  bool is_too_long() const { return ids_.size() > kMaxResidues + 1; }

 private:
  void AddLetter(char letter, int32_t id);
  absl::Status Refuse(std::string_view rest) const;

  TokenIds ids_ = {kClsId};
  char stop_ = 0;
  // Whether the first three letters stand apart, as in "MET LYS".
  bool starts_with_word_ = false;
  // Which of the first letters are in lower case, with a bit for each.
  uint16_t lower_case_ = 0;
};

absl::StatusOr<TokenIds> ReadProtein(std::string_view text);

// Every letter of DNA and RNA is also a residue, so this can only be a guess.
bool LooksLikeDna(const TokenIds& protein);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_PROTEIN_H_
