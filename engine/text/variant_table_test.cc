#include "engine/text/variant_table.h"

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "engine/text/protein.h"
#include "engine/text/variant.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

absl::StatusOr<VariantTable> Parse(std::string_view text) {
  return VariantTable::Parse(text, {"mutant", "mutated_sequence"});
}

std::vector<std::string> VariantsIn(std::string_view text) {
  const VariantTable table = Must(Parse(text));
  std::vector<std::string> variants;
  EXPECT_TRUE(table
                  .ForEachRow([&](int64_t /*line*/,
                                  const std::vector<std::string>& cells) {
                    variants.push_back(cells[table.variant_column()]);
                    return absl::OkStatus();
                  })
                  .ok());
  return variants;
}

TEST(VariantTableTest, AnyWayOfSavingGivesTheCleanTable) {
  std::mt19937 random(1);
  const auto pick = [&](const std::vector<std::string>& texts) {
    return texts[random() % texts.size()];
  };
  for (int trial = 0; trial < 500; ++trial) {
    const std::string separator = pick({",", "\t", ";"});
    const std::string end = pick({"\n", "\r\n", "\r"});
    const std::string quote = pick({"", "\""});
    const auto row = [&](const std::string& one, const std::string& other) {
      return absl::StrCat(pick({"", end, separator + end}), quote, one, quote,
                          separator, quote, other, quote, end);
    };
    const std::string text =
        absl::StrCat(pick({"", "\ufeff"}),
                     pick({"", "Table 1, by mutant" + end,
                           absl::StrCat("Mutant", separator, end)}),
                     row("fitness", pick({"mutant", "Mutant", " MUTANT"})),
                     row("-1.5", "A24G"), row("2", "A24G:L30P"));
    ASSERT_THAT(VariantsIn(text), ElementsAre("A24G", "A24G:L30P")) << text;
    ASSERT_THAT(Must(Must(Parse(text)).Numbers("Fitness")),
                ElementsAre(-1.5, 2));
  }
}

TEST(VariantTableTest, TheHeaderIsTheLineAboveTheVariants) {
  for (const char* text : {",mutant,type\n0,A24G,mutant\n1,L30P,mutant\n",
                           "Mutated sequence\nmutant\nA24G\nL30P",
                           "Table 2: position, mutant, "
                           "fitness\nmutant\tfitness\nA24G\t1\nL30P\t2"})
    EXPECT_THAT(VariantsIn(text), ElementsAre("A24G", "L30P")) << text;
}

TEST(VariantTableTest, NamesWhatIsAmbiguous) {
  EXPECT_THAT(Parse("A24G,1\n"), IsBadInput("--column"));
  EXPECT_THAT(Parse("Mutant,MUTANT\n"), IsBadInput("more than one"));
  EXPECT_THAT(Must(Parse("mutant,x\nA1G,1,5\n")).Numbers("x"),
              IsBadInput("line 2 has 3 cells"));
  EXPECT_THAT(Must(Parse("mutant;x\nA1G;1,234\nA1C;12\n")).Numbers("x"),
              IsBadInput("thousands"));
  EXPECT_THAT(Must(Parse("mutant;x\nA1G;high\n")).Numbers("x"),
              IsBadInput("line 2"));
}

TEST(VariantTableTest, ReadsDecimalCommasAndGaps) {
  EXPECT_THAT(
      Must(Must(Parse("mutant;x\nA1G;-0,25\nA1C;NA\nA1D\n")).Numbers("x")),
      ElementsAre(-0.25, testing::IsNan(), testing::IsNan()));
}

TEST(VariantTest, RefusesWhatIsNoSubstitution) {
  EXPECT_THAT(Must(ParseMutations(" wt ")), IsEmpty());
  EXPECT_THAT(ParseMutations("A24"), IsBadInput("such as A24G"));
  EXPECT_THAT(ParseMutations("A24*"), IsBadInput("a stop"));
  EXPECT_THAT(ParseMutations("A24G:A24C"), IsBadInput("twice"));
  const TokenIds protein = Must(ReadProtein("MKT"));
  EXPECT_THAT(VariantOf(Must(ParseMutations("T4A")), protein, 1),
              IsBadInput("runs from 1 to 3"));
  EXPECT_THAT(VariantOf(Must(ParseMutations("T2A")), protein, 1),
              IsBadInput("has K at 2"));
}

TEST(VariantTest, FindsTheOffsetThatWasUsed) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    std::string letters(5 + random() % 40, ' ');
    for (char& letter : letters)
      letter = kResidues[random() % kResidues.size()];
    const TokenIds protein = Must(ReadProtein(letters));
    const int offset = static_cast<int>(random() % 200) - 50;
    const std::vector<Mutation> scan = SingleSubstitutions(protein, offset);
    ASSERT_EQ(scan.size(), 19 * letters.size());
    EXPECT_THAT(FittingOffsets(scan, protein), ElementsAre(offset));

    const Mutation one = scan[random() % scan.size()];
    ASSERT_TRUE(Must(ParseMutations(absl::AsciiStrToLower(ToString(one)))) ==
                std::vector{one});
    letters[one.number - offset] = kVocabulary[one.to].front();
    EXPECT_EQ(Must(VariantOf({one}, protein, offset)).ApplyTo(protein),
              Must(ReadProtein(letters)));
  }
}

}  // namespace
}  // namespace esmark::internal
