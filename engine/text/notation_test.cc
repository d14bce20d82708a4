#include "engine/text/notation.h"

#include <random>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "engine/text/protein.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

absl::StatusOr<std::string> Applied(std::string_view text,
                                    std::string_view protein = "MKTAYIAKQR",
                                    int offset = 1) {
  const TokenIds wild_type = Tokenize(protein);
  ABSL_ASSIGN_OR_RETURN(const NamedVariant name, ParseVariantName(text));
  ABSL_ASSIGN_OR_RETURN(const Variant variant,
                        VariantOfName(name, wild_type, offset));
  const TokenIds ids = variant.ApplyTo(wild_type);
  std::string letters;
  for (int token = 1; token <= ResidueCount(ids); ++token)
    letters += kVocabulary[ids[token]];
  return letters;
}

TEST(NotationTest, ReadsEachKindOfChange) {
  for (const auto& [text, expected] :
       {std::pair("p.Lys2Arg", "MRTAYIAKQR"),
        {"K2R", "MRTAYIAKQR"},
        {"p.K2R", "MRTAYIAKQR"},
        {"LYS2ARG", "MRTAYIAKQR"},
        {"NP_000001.1:p.(Lys2Arg)", "MRTAYIAKQR"},
        {"p.[Lys2Arg;Arg10Ala]", "MRTAYIAKQA"},
        {"p.K2R:p.R10A", "MRTAYIAKQA"},
        {"p.Thr3=", "MKTAYIAKQR"},
        {"ENSP1.1:p.Lys2%3D", "MKTAYIAKQR"},
        {"A4G:p.K2R", "MRTGYIAKQR"},
        {"p.K2delinsArg", "MRTAYIAKQR"},
        {"p.K2_T3insTER", "MKTERTAYIAKQR"},
        {"p.=", "MKTAYIAKQR"},
        {"p.(=)", "MKTAYIAKQR"},
        {"_sy", "MKTAYIAKQR"},
        {"p.Thr3del", "MKAYIAKQR"},
        {"T3-", "MKAYIAKQR"},
        {"p.Thr3_Tyr5del", "MKIAKQR"},
        {"p.Lys2_Thr3insGlySer", "MKGSTAYIAKQR"},
        {"p.K2_T3insGLY", "MKGLYTAYIAKQR"},
        {"p.Thr3_Ala4dup", "MKTATAYIAKQR"},
        {"p.Thr3_Tyr5delinsTrp", "MKWIAKQR"},
        {"p.[Met1del;Lys2_Thr3insGly;Thr3del;Arg10dup]", "KGAYIAKQRR"}}) {
    EXPECT_EQ(Applied(text).value_or("refused"), expected) << text;
  }
}

TEST(NotationTest, NamesWhatCannotBeScored) {
  for (const auto& [text, cause] : {std::pair("p.Lys2Ter", "a stop"),
                                    {"K2*", "a stop"},
                                    {"K2X", "a stop"},
                                    {"K2stop", "a stop"},
                                    {"p.Lys2_Thr3insGlyTer", "a stop"},
                                    {"p.Lys2ArgfsTer5", "a frameshift"},
                                    {"p.Ter11GlnextTer9", "the stop codon"},
                                    {"p.K2delinsRfs", "a frameshift"},
                                    {"p.Met1?", "an unknown effect"},
                                    {"p.[Lys2Arg];[Thr3Ala]", "two alleles"},
                                    {"p.[Lys2_Ala4del;Thr3Ala]", "twice"},
                                    {"p.Lys2_Ala4insGly", "no HGVS"},
                                    {"p.Ala2del", "has K at 2"},
                                    {"p.Met1_Arg10del", "every residue"},
                                    {"c.5A>G", "such as A24G"}}) {
    EXPECT_THAT(Applied(text), IsBadInput(cause)) << text;
  }
}

TEST(NotationTest, AnyReplacementIsThatOfAString) {
  std::mt19937 random(1);
  const auto letters = [&](size_t count) {
    std::string text;
    while (text.size() < count) text += kResidues[random() % kResidues.size()];
    return text;
  };
  for (int trial = 0; trial < 500; ++trial) {
    std::string protein = letters(3 + random() % 20);
    const int offset = 1 + static_cast<int>(random() % 50);
    const size_t first = random() % protein.size();
    const size_t last = first + random() % (protein.size() - first);
    const std::string inserted = letters(1 + random() % 4);
    const std::string text = absl::StrCat(
        "p.", protein.substr(first, 1), first + offset, "_",
        protein.substr(last, 1), last + offset, "delins", inserted);
    const std::string actual = Must(Applied(text, protein, offset));
    ASSERT_EQ(actual, protein.replace(first, last - first + 1, inserted))
        << text;
  }
}

}  // namespace
}  // namespace esmark::internal
