#include "engine/text/notation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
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
#include "absl/strings/strip.h"
#include "engine/text/protein.h"
#include "engine/text/three_letter_codes.h"

namespace esmark::internal {
namespace {

constexpr std::string_view kStop = "a stop";

// Reads one change in lower case, such as "ala24_leu30delinsgly", into `name`.
class ChangeParser {
 public:
  // `as_written` is `text` in its original letter case.
  ChangeParser(std::string_view text, std::string_view as_written,
               NamedVariant& name)
      : rest_(text),
        as_written_(as_written),
        name_(name),
        has_codes_(text.size() > 1 && absl::ascii_isalpha(text[1])) {}

  bool Parse() {
    if (rest_.starts_with('*') || rest_.starts_with("ter")) {
      return rest_.find_first_of("0123456789") != std::string_view::npos &&
             MarkUnscorable("a change of the stop codon");
    }
    const std::optional<Mutation> first = ConsumePlace();
    const bool is_range = Consume("_");
    const std::optional<Mutation> last = is_range ? ConsumePlace() : first;
    if (!first || !last || last->number < first->number) return false;
    name_.mutations.push_back(*first);
    if (last != first) name_.mutations.push_back(*last);
    // VEP percent-encodes the equals sign.
    return rest_ == "=" || rest_ == "%3d" ||
           ParseSplice(first->number, last->number) ||
           (!is_range && ParseSubstitution());
  }

 private:
  bool Consume(std::string_view word) {
    return absl::ConsumePrefix(&rest_, word);
  }

  bool MarkUnscorable(std::string_view reason) {
    name_.unscorable_reason = reason;
    return true;
  }

  bool AtStop() const {
    return rest_ == "*" || rest_ == "x" || rest_ == "ter" || rest_ == "stop";
  }

  std::optional<int32_t> ConsumeResidue() {
    const size_t size = has_codes_ ? 3 : 1;
    if (rest_.size() < size) return std::nullopt;
    const std::optional<int32_t> id = IdOfLetter(
        has_codes_ ? LetterOfCode(rest_.substr(0, size)).value_or('?')
                   : rest_.front());
    if (id) rest_.remove_prefix(size);
    return id;
  }

  std::optional<Mutation> ConsumePlace() {
    constexpr size_t kMostDigits = 8;
    const std::optional<int32_t> id = ConsumeResidue();
    const std::string_view digits =
        rest_.substr(0, rest_.find_first_not_of("0123456789"));
    int number = 0;
    if (!id || digits.size() > kMostDigits ||
        !absl::SimpleAtoi(digits, &number))
      return std::nullopt;
    rest_.remove_prefix(digits.size());
    return Mutation{number, *id, *id};
  }

  // Parses an insertion, deletion or duplication. Consumes nothing if the text
  // names some other change.
  bool ParseSplice(int first, int last) {
    NamedVariant::Splice splice = {first, last - first + 1};
    if (rest_ == "del" || rest_ == "dup" || rest_ == "-") {
      splice.duplicates = rest_ == "dup";
      name_.splices.push_back(splice);
      return true;
    }
    if (last == first + 1 && Consume("ins")) {
      splice = {last, 0};
    } else if (!Consume("delins")) {
      return false;
    }
    // Even if the positions used one-letter codes, an inserted "Arg" is one
    // residue, whereas "ARG" is three.
    const std::string_view inserted =
        as_written_.substr(as_written_.size() - rest_.size());
    has_codes_ |= std::ranges::any_of(inserted, absl::ascii_isupper) &&
                  std::ranges::any_of(inserted, absl::ascii_islower);
    if (has_codes_ && absl::StrContains(rest_, "fs"))
      return MarkUnscorable("a frameshift");
    while (!rest_.empty()) {
      if (AtStop() && (has_codes_ || rest_.size() == 1))
        return MarkUnscorable(kStop);
      const std::optional<int32_t> id = ConsumeResidue();
      if (!id) break;
      splice.inserted.push_back(*id);
    }
    const bool is_whole = rest_.empty() && !splice.inserted.empty();
    if (is_whole) name_.splices.push_back(std::move(splice));
    rest_ = "";
    return is_whole;
  }

  bool ParseSubstitution() {
    if (AtStop()) return MarkUnscorable(kStop);
    if (absl::StrContains(rest_, "fs")) return MarkUnscorable("a frameshift");
    if (absl::StrContains(rest_, "ext")) return MarkUnscorable("an extension");
    if (rest_ == "?") return MarkUnscorable("an unknown effect");
    const std::optional<int32_t> id = ConsumeResidue();
    if (!id || !rest_.empty()) return false;
    name_.mutations.back().to = *id;
    return true;
  }

  std::string_view rest_;
  const std::string_view as_written_;
  NamedVariant& name_;
  bool has_codes_;
};

// Removes the reference sequence's accession, if the text begins with one, as
// in "NP_1.1:p.K2R".
std::string_view WithoutAccession(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos || !text.substr(colon).starts_with(":p."))
    return text;
  const std::string_view first = text.substr(0, colon);
  NamedVariant ignored;
  const bool is_change =
      first.starts_with("p.") ||
      first.find_first_of(";,+/ \t") != std::string_view::npos ||
      ChangeParser(first, first, ignored).Parse();
  return is_change ? text : text.substr(colon + 1);
}

// Returns whether two changes affect the same residue, or insert at the same
// position.
bool Overlaps(const NamedVariant& name) {
  std::vector<std::pair<int, int>> spans;
  for (const Mutation& each : name.mutations) {
    if (each.to != each.from) spans.emplace_back(each.number, each.number + 1);
  }
  for (const NamedVariant::Splice& each : name.splices)
    spans.emplace_back(each.number, each.number + each.count);
  std::ranges::sort(spans);
  return std::ranges::adjacent_find(
             spans, [](const auto& one, const auto& next) {
               return one.second > next.first || one == next;
             }) != spans.end();
}

}  // namespace

absl::StatusOr<NamedVariant> ParseVariantName(std::string_view text) {
  absl::StatusOr<std::vector<Mutation>> plain = ParseMutations(text);
  if (plain.ok()) return NamedVariant{*std::move(plain)};

  const std::string lower = absl::AsciiStrToLower(text);
  const std::string_view rest =
      WithoutAccession(absl::StripAsciiWhitespace(lower));
  NamedVariant name = {.has_hgvs_prefix = rest.starts_with("p.")};
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrFormat("\"%.40s\" %s", text, why));
  };
  if (absl::StrContains(rest, "];[")) return refuse("names two alleles");
  bool has_change = false;
  for (std::string_view part : absl::StrSplit(
           rest, absl::ByAnyChar(":;,+/ \t[]()"), absl::SkipEmpty())) {
    if (absl::ConsumePrefix(&part, "p.") && part.empty()) continue;
    has_change = true;
    if (part == "=" || part == "_sy") continue;  // MaveDB writes "_sy".
    if (name.has_hgvs_prefix && (part == "?" || part == "0")) {
      name.unscorable_reason = "no known protein";
    } else if (!ChangeParser(
                    part, text.substr(part.data() - lower.data(), part.size()),
                    name)
                    .Parse()) {
      return name.has_hgvs_prefix
                 ? refuse("is no HGVS protein notation that esmark reads")
                 : plain.status();
    }
  }
  if (!has_change) return plain.status();
  if (Overlaps(name)) return refuse("changes a residue twice");
  std::ranges::sort(name.mutations);
  return name;
}

absl::StatusOr<Variant> VariantOfName(const NamedVariant& name,
                                      const TokenIds& wild_type, int offset) {
  if (!name.unscorable_reason.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "it has ", name.unscorable_reason, ", which the model cannot score"));
  }
  ABSL_ASSIGN_OR_RETURN(Variant substituted,
                        VariantOf(name.mutations, wild_type, offset));
  if (name.splices.empty()) return substituted;
  TokenIds ids = substituted.ApplyTo(wild_type);
  // Apply the splices from last to first, so that the positions of the
  // remaining ones stay valid.
  std::vector<NamedVariant::Splice> splices = name.splices;
  std::ranges::sort(splices, std::greater(),
                    [](const NamedVariant::Splice& each) {
                      return std::pair(each.number, each.count);
                    });
  for (auto& [number, count, inserted, duplicates] : splices) {
    auto place = ids.begin() + (number - offset + 1);
    if (duplicates) {
      inserted.assign(place, place + count);
    } else {
      place = ids.erase(place, place + count);
    }
    ids.insert(place, inserted.begin(), inserted.end());
  }
  if (ResidueCount(ids) == 0)
    return absl::InvalidArgumentError("it deletes every residue");
  return VariantOf(std::move(ids), wild_type);
}

}  // namespace esmark::internal
