#include "engine/text/variant.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "engine/text/protein.h"

namespace esmark {
namespace {

// This limit is low enough that adding an offset cannot overflow.
constexpr int kMaxNumber = 100'000'000;

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", text.substr(0, 40),
                      text.size() > 40 ? "...\"" : "\"");
}

absl::StatusOr<Mutation> ParseMutation(std::string_view text) {
  int number = 0;
  if (text.size() < 3 ||
      !absl::SimpleAtoi(text.substr(1, text.size() - 2), &number) ||
      number < -kMaxNumber || number > kMaxNumber ||
      absl::ascii_isdigit(text.front()) || absl::ascii_isdigit(text.back())) {
    return absl::InvalidArgumentError(Quoted(text) +
                                      " is not a substitution such as A24G");
  }
  const std::optional<int32_t> from = internal::IdOfLetter(text.front());
  const std::optional<int32_t> to = internal::IdOfLetter(text.back());
  // ANNOVAR and others write a stop as X.
  const bool is_stop =
      absl::StrContains(text, '*') || to == internal::IdOfLetter('X');
  if (from && to && !is_stop) return Mutation{number, *from, *to};
  return absl::InvalidArgumentError(
      absl::StrFormat("%s has %s, which the model cannot score", Quoted(text),
                      is_stop ? "a stop" : "an unknown letter"));
}

}  // namespace

absl::StatusOr<std::vector<Mutation>> ParseMutations(std::string_view text) {
  std::vector<Mutation> mutations;
  const std::string lower =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  for (const std::string_view name :
       {"wt", "_wt", "wildtype", "wild type", "wild-type", "wild_type"}) {
    if (lower == name) return mutations;
  }
  for (const std::string_view part : absl::StrSplit(
           text, absl::ByAnyChar(":;,+/ \t"), absl::SkipWhitespace())) {
    ABSL_ASSIGN_OR_RETURN(mutations.emplace_back(), ParseMutation(part));
  }
  if (mutations.empty())
    return absl::InvalidArgumentError(
        "there is no variant; write WT for the wild type");
  std::ranges::sort(mutations);
  const auto twice =
      std::ranges::adjacent_find(mutations, {}, &Mutation::number);
  if (twice != mutations.end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(text), " changes residue ", twice->number, " twice"));
  }
  return mutations;
}

std::string ToString(const Mutation& mutation) {
  return absl::StrCat(kVocabulary[mutation.from], mutation.number,
                      kVocabulary[mutation.to]);
}

TokenIds Variant::ApplyTo(const TokenIds& wild_type) const {
  TokenIds ids = other_length.empty() ? wild_type : other_length;
  for (const auto& [token, id] : substitutions) ids[token] = id;
  return ids;
}

absl::StatusOr<Variant> VariantOf(absl::Span<const Mutation> mutations,
                                  const TokenIds& wild_type, int offset) {
  Variant variant;
  for (const Mutation& mutation : mutations) {
    const int64_t token = int64_t{mutation.number} - offset + 1;
    if (token < 1 || token > internal::ResidueCount(wild_type)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s is outside the wild type, which runs from %d to %d",
          ToString(mutation), offset,
          int64_t{offset} + internal::ResidueCount(wild_type) - 1));
    }
    if (wild_type[token] != mutation.from) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s does not match the wild type, which has %s at %d",
          ToString(mutation), kVocabulary[wild_type[token]], mutation.number));
    }
    if (mutation.to != mutation.from)
      variant.substitutions.push_back({static_cast<int>(token), mutation.to});
  }
  return variant;
}

Variant VariantOf(TokenIds sequence, const TokenIds& wild_type) {
  if (sequence.size() != wild_type.size())
    return {.other_length = std::move(sequence)};
  Variant variant;
  for (int token = 0; token < std::ssize(sequence); ++token) {
    if (sequence[token] != wild_type[token])
      variant.substitutions.push_back({token, sequence[token]});
  }
  return variant;
}

std::vector<int> FittingOffsets(std::vector<Mutation> mutations,
                                const TokenIds& wild_type) {
  std::vector<int> offsets;
  if (mutations.empty()) return offsets;
  for (Mutation& mutation : mutations) mutation.to = 0;
  std::ranges::sort(mutations);
  mutations.erase(std::ranges::unique(mutations).begin(), mutations.end());
  for (int offset =
           mutations.back().number - internal::ResidueCount(wild_type) + 1;
       offset <= mutations.front().number; ++offset) {
    const auto fits = [&](const Mutation& mutation) {
      return wild_type[mutation.number - offset + 1] == mutation.from;
    };
    if (std::ranges::all_of(mutations, fits)) offsets.push_back(offset);
  }
  return offsets;
}

std::vector<Mutation> SingleSubstitutions(const TokenIds& wild_type,
                                          int offset) {
  std::string letters(kResidues);
  std::ranges::sort(letters);
  const TokenIds targets = Tokenize(letters);
  std::vector<Mutation> mutations;
  for (int token = 1; token <= internal::ResidueCount(wild_type); ++token) {
    for (int i = 1; i <= internal::ResidueCount(targets); ++i) {
      if (targets[i] != wild_type[token])
        mutations.push_back({token + offset - 1, wild_type[token], targets[i]});
    }
  }
  return mutations;
}

}  // namespace esmark
