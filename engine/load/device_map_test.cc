#include "engine/load/device_map.h"

#include <array>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

TEST(DeviceMapTest, FindsWhatASearchOfEveryKeyFinds) {
  std::mt19937 random(1);
  const auto name = [&] {
    std::vector<std::string> parts(random() % 4);
    for (std::string& part : parts)
      part = std::array{"l", "1", "10"}[random() % 3];
    return absl::StrJoin(parts, ".");
  };
  for (int trial = 0; trial < 2000; ++trial) {
    DeviceMap map;
    for (int i = 0; i < 6; ++i) {
      const std::string key = name();
      ASSERT_TRUE(map.Add(key, key));
    }
    const std::string tensor = name();
    std::optional<std::string> longest;
    for (const std::string& key : map.keys()) {
      if ((key.empty() || (tensor + ".").starts_with(key + ".")) &&
          (!longest || key.size() > longest->size()))
        longest = key;
    }
    const std::string* found = map.Find(tensor);
    ASSERT_EQ(found == nullptr ? std::nullopt : std::optional(*found), longest)
        << tensor;
  }
}

TEST(DeviceMapTest, RefusesWhatIsNoMap) {
  for (const char* text : {"", "[]", "{}", R"("cpu")", R"({"a": {"b": "cpu"}})",
                           R"({"a": ["cpu"]})"}) {
    EXPECT_THAT(DeviceMap::Parse(text), IsBadInput("")) << text;
  }
}

}  // namespace
}  // namespace esmark::internal
