#include "qualify/plan.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/testing.h"
#include "conformance/registry.h"
#include "engine/hub/pins.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;
using ::testing::Not;

std::vector<std::string> Ids(std::string_view command, const std::string& level,
                             const std::string& filter = "",
                             const std::string& model = "esm2-8m") {
  std::vector<std::string> ids;
  for (const Step& step : Must(
           Plan(command, {.level = level, .filter = filter, .model = model}))) {
    ids.push_back(step.id);
  }
  return ids;
}

TEST(PlanTest, QuickHasEveryCaseOfItsModelAndFullThoseOfEveryEsm) {
  const std::vector<std::string> full = Ids("conform", "full", "", "mine");
  for (const ModelPin& pin : ModelPins()) {
    const std::vector<std::string> quick =
        Ids("conform", "quick", "", pin.name);
    for (const Case& test : AllCases()) {
      const std::string id = IdFor(test.id, pin.name);
      const int expected = test.AppliesTo(pin.name) ? 1 : 0;
      EXPECT_EQ(std::ranges::count(quick, id), expected) << id;
      if (IsEsm2(pin.name)) {
        EXPECT_EQ(std::ranges::count(full, id), expected) << id;
      }
    }
  }
}

TEST(PlanTest, AnEarlierSuiteKeepsItsLists) {
  const auto count = [](const char* level, std::string_view suite) {
    return Must(Plan("qualify", {.level = level, .model = "esm2-8m"}, suite))
        .size();
  };
  EXPECT_EQ(count("quick", "089fea002b648826"), 45);
  EXPECT_GT(count("quick", SuiteDigest()), 45);
  EXPECT_EQ(count("quick", "anything else"), count("quick", SuiteDigest()));
}

TEST(PlanTest, EachLevelIncludesTheLast) {
  EXPECT_THAT(Ids("qualify", "quick"),
              Not(Contains("parity/esm2-650m/logits")));
  EXPECT_THAT(Ids("qualify", "standard"), Contains("parity/esm2-650m/logits"));
  EXPECT_THAT(Ids("qualify", "standard"),
              IsSupersetOf(Ids("qualify", "quick")));
  EXPECT_THAT(Ids("qualify", "full"), IsSupersetOf(Ids("qualify", "standard")));
}

TEST(PlanTest, EveryIdIsAFilterForItselfAlone) {
  for (const char* command : {"conform", "bench"}) {
    for (const std::string& id : Ids(command, "full"))
      EXPECT_THAT(Ids(command, "full", id), ElementsAre(id));
  }
  EXPECT_THAT(Ids("bench", "", "checked/tokenizer/*"),
              ElementsAre("tokenizer/mixed"));
}

}  // namespace

}  // namespace esmark
