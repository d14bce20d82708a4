#include "base/text/json.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/status/status_matchers.h"
#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "base/text/json_integers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

TEST(JsonTest, BoundsDepthButNotBracketsInStrings) {
  const std::string brackets(1000, '[');
  EXPECT_THAT(ParseJson(brackets), IsBadInput("nested"));
  ABSL_EXPECT_OK(ParseJson(absl::StrCat(R"("\")", brackets, "\"")));
}

TEST(JsonTest, ErrorsNameThePlaceOrTheType) {
  EXPECT_THAT(ParseJson("{\n\"a\": NaN}"), IsBadInput("line 2"));
  EXPECT_THAT(DecodeJson<int>("\"1\""), IsBadInput("must be number"));
}

TEST(JsonTest, IntegersAreNeitherCutNorOutOfRange) {
  using Rows = std::vector<std::vector<int>>;
  EXPECT_EQ(Must(FromJsonOfIntegers<Rows>({{1, 5.0}})), (Rows{{1, 5}}));
  for (const double number : {5.7, 3e92, -3e92})
    EXPECT_THAT(FromJsonOfIntegers<Rows>({{1, number}}),
                IsBadInput("must be number"));
}

TEST(JsonTest, AlwaysDumpsStrictJson) {
  EXPECT_EQ(DumpJson({std::nan(""), "\xff"}), "[null,\"\uFFFD\"]");
}

}  // namespace

}  // namespace esmark::internal
