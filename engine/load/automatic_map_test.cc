#include "engine/load/automatic_map.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;

// https://github.com/huggingface/accelerate/issues/1510
TEST(AutomaticMapTest, ModulesThatShareTwoTensorsCountEachOnce) {
  const std::map<std::string, int64_t> shared = {{"weight", 36}, {"bias", 12}};
  const std::vector<ModuleSize> modules = {{"first", shared},
                                           {"second", shared}};
  EXPECT_THAT(Must(MapInSequence(modules, {{"a", 48}, {"b", 48}})),
              ElementsAre("a", "a"));
  EXPECT_THAT(MapInBalance(modules, {{"a", 47}, {"b", 47}}),
              IsBadInput("no room for first"));
}

TEST(AutomaticMapTest, KeepsToLimitsAndOrderAndBalancesAsWellAsCanBe) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<ModuleSize> modules(1 + random() % 12);
    std::vector<int64_t> before = {0};  // The bytes before each module.
    for (ModuleSize& module : modules) {
      module.name = absl::StrCat(before.size());
      before.push_back(before.back() +
                       (module.bytes[module.name] = 1 + random() % 50));
    }
    const std::vector<MemoryLimit> limits = {
        {"a", static_cast<int64_t>(random() % 300)},
        {"b", static_cast<int64_t>(random() % 300)},
        {"cpu"}};
    int64_t best = MemoryLimit::kNone;
    for (const int64_t first : before) {
      const int64_t second = before.back() - first;
      if (first <= limits[0].bytes && second <= limits[1].bytes)
        best = std::min(best, std::max(first, second));
    }
    for (const auto map : {MapInSequence, MapInBalance}) {
      const std::vector<std::string> devices = Must(map(modules, limits));
      ASSERT_EQ(devices.size(), modules.size());
      ASSERT_TRUE(std::ranges::is_sorted(devices));
      std::map<std::string, int64_t> load;
      for (size_t i = 0; i < devices.size(); ++i)
        load[devices[i]] += before[i + 1] - before[i];
      for (const MemoryLimit& limit : limits)
        ASSERT_LE(load[limit.device], limit.bytes);
      ASSERT_EQ(load["cpu"] > 0, best == MemoryLimit::kNone);
      if (map == MapInBalance && load["cpu"] == 0) {
        ASSERT_EQ(std::max(load["a"], load["b"]), best);
      }
    }
  }
}

}  // namespace
}  // namespace esmark::internal
