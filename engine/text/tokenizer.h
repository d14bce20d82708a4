// ESM's vocabulary and tokenizer.

#ifndef ESMARK_ENGINE_TEXT_TOKENIZER_H_
#define ESMARK_ENGINE_TEXT_TOKENIZER_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

namespace esmark {

using TokenIds = std::vector<int32_t>;

inline constexpr std::array<std::string_view, 33> kVocabulary = {
    "<cls>", "<pad>", "<eos>", "<unk>", "L",        "A",     "G", "V", "S",
    "E",     "R",     "T",     "I",     "D",        "P",     "K", "Q", "N",
    "F",     "Y",     "M",     "H",     "W",        "C",     "X", "B", "U",
    "Z",     "O",     ".",     "-",     "<null_1>", "<mask>"};

inline constexpr int32_t kClsId = 0;
inline constexpr int32_t kPadId = 1;
inline constexpr int32_t kEosId = 2;
inline constexpr int32_t kUnknownId = 3;
inline constexpr int32_t kMaskId = 32;

// The twenty standard residues. Their ids are consecutive, in this order.
inline constexpr std::string_view kResidues = "LAGVSERTIDPKQNFYMHWC";
inline constexpr int32_t kFirstResidueId = 4;

// Returns the ids that transformers' EsmTokenizer gives to UTF-8 `text`, with
// cls and eos. Its rule is lossy: every vocabulary string is cut out, what is
// left is split on white space, and each piece becomes a single <unk>.
TokenIds Tokenize(std::string_view text);

std::vector<TokenIds> TokenizeAll(absl::Span<const std::string> texts);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_TOKENIZER_H_
