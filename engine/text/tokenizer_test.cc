#include "engine/text/tokenizer.h"

#include <cstdint>
#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

// The conformance cases tokenizer/* compare with transformers on many more.

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;

TEST(TokenizerTest, GivesTheIdsOfTransformers) {
  EXPECT_THAT(Tokenize(""), ElementsAre(0, 2));
  EXPECT_THAT(Tokenize("MKT"), ElementsAre(0, 20, 15, 11, 2));
  EXPECT_THAT(Tokenize("MktA"), ElementsAre(0, 20, 3, 5, 2));
  EXPECT_THAT(Tokenize("MJ JK"), ElementsAre(0, 20, 3, 3, 15, 2));
  EXPECT_THAT(Tokenize("K <mask> A"), ElementsAre(0, 15, 32, 5, 2));
  EXPECT_THAT(Tokenize("K<MASK>A"),
              ElementsAre(0, 15, 3, 20, 5, 8, 15, 3, 5, 2));
}

TEST(TokenizerTest, RecoversAnyTokensFromTheirSpelling) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    TokenIds ids = {kClsId};
    std::string text;
    while (random() % 20 != 0) {
      ids.push_back(static_cast<int32_t>(random() % kVocabulary.size()));
      absl::StrAppend(&text, kVocabulary[ids.back()],
                      random() % 9 == 0 ? "\r\n" : "");
    }
    ids.push_back(kEosId);
    EXPECT_EQ(Tokenize(text), ids) << text;
  }
}

TEST(TokenizerTest, AnyBytesGiveIdsOfTheVocabulary) {
  std::mt19937 random(2);
  std::string text(10000, '\0');
  for (char& byte : text) byte = static_cast<char>(random());
  EXPECT_THAT(Tokenize(text), testing::Each(testing::AllOf(
                                  testing::Ge(0), testing::Le(kMaskId))));
}

}  // namespace

}  // namespace esmark::internal
