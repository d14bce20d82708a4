#include "engine/checkpoint/safetensors.h"

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;

std::string FileOf(std::string_view header, std::string_view data) {
  std::string file(8, '\0');
  file[0] = static_cast<char>(header.size());
  return absl::StrCat(file, header, data);
}

TEST(SafetensorsTest, ReadsUnalignedData) {
  const std::string file =
      FileOf(R"({"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}} )",
             std::string_view("\0\0\xc0\x3f", 4));
  ASSERT_NE(file.size() % 4, 0);
  EXPECT_THAT(Must(DecodeArrays(file)).at("a").values, ElementsAre(1.5));
}

TEST(SafetensorsTest, NamesWhatIsWrong) {
  const auto parse = [](std::string_view entry, int bytes) {
    return ParseSafetensors(
               FileOf(absl::StrCat(R"({"a":{"dtype":"F16",)", entry, "}}"),
                      std::string(bytes, 'x')))
        .status();
  };
  ABSL_EXPECT_OK(parse(R"("shape":[2],"data_offsets":[0,4])", 4));
  EXPECT_THAT(parse(R"("shape":[2],"data_offsets":[0,4])", 3),
              IsBadInput("truncated"));
  EXPECT_THAT(parse(R"("shape":[2],"data_offsets":[0,4])", 5),
              IsBadInput("gap"));
  EXPECT_THAT(parse(R"("shape":[3],"data_offsets":[0,4])", 4),
              IsBadInput("tensor a: its offsets"));
  EXPECT_THAT(
      parse(R"("shape":[4294967296,4294967296],"data_offsets":[0,0])", 0),
      IsBadInput("impossible shape"));
}

TEST(SafetensorsTest, RoundTripsAndSurvivesDamage) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Arrays arrays;
    while (random() % 4 != 0) {
      std::vector<int64_t> shape(random() % 4);
      for (int64_t& size : shape) size = static_cast<int64_t>(random() % 4);
      Array& array = arrays[absl::StrCat("\"", random())] = Array(shape);
      for (float& value : array.values) value = static_cast<float>(random());
    }
    std::string file = EncodeArrays(arrays);
    EXPECT_EQ(Must(DecodeArrays(file)), arrays);
    EXPECT_FALSE(DecodeArrays(file.substr(0, random() % file.size())).ok());

    file[random() % file.size()] = static_cast<char>(random());
    const absl::Status status = DecodeArrays(file).status();
    EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << status;
  }
}

}  // namespace

}  // namespace esmark::internal
