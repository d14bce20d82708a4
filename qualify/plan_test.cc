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

namespace esmark::internal::qualify {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;
using ::testing::Not;

std::vector<std::string> Ids(std::string_view command, const std::string& level,
                             const std::string& filter = "*",
                             const std::string& model = "esm2-8m") {
  std::vector<std::string> ids;
  for (const Step& step : Must(Plan({.command = std::string(command),
                                     .settings = {.level = level,
                                                  .filters = {filter},
                                                  .model = model,
                                                  .device = "cpu",
                                                  .threads = 2}}))) {
    ids.push_back(step.id);
  }
  return ids;
}

TEST(PlanTest, QuickHasEveryCaseOfItsModelAndFullThoseOfEveryEsm) {
  const std::vector<std::string> full = Ids("conform", "full", "*", "mine");
  for (const ModelPin& pin : ModelPins()) {
    const std::vector<std::string> quick =
        Ids("conform", "quick", "*", pin.name);
    for (const conformance::Case& test : conformance::AllCases()) {
      const std::string id = conformance::IdFor(test.id, pin.name);
      // It is about the machine, and starts at level standard.
      if (id.starts_with("cores/")) continue;
      const int expected =
          test.AppliesTo(pin.name) && test.IsIn(kEdition) ? 1 : 0;
      EXPECT_EQ(std::ranges::count(quick, id), expected) << id;
      if (conformance::FitsSuites(pin.name)) {
        EXPECT_EQ(std::ranges::count(full, id), expected) << id;
      }
    }
  }
}

TEST(PlanTest, AnEarlierSuiteKeepsItsLists) {
  const auto count = [](const char* command, const std::string& suite) {
    return Must(Plan({.command = command,
                      .suite = suite,
                      .settings = {.level = "quick", .model = "esm2-8m"}}))
        .size();
  };
  EXPECT_EQ(count("qualify", "089fea002b648826"), 45);
  EXPECT_EQ(count("qualify", "d9682141d743eae2"), 63);
  EXPECT_EQ(count("bench", "d9682141d743eae2"), 10);
  EXPECT_GT(count("qualify", SuiteDigest()), 63);
  EXPECT_EQ(count("qualify", "anything else"), count("qualify", SuiteDigest()));
}

TEST(PlanTest, TestsOfOurOwnMessagesHaveLeftTheSuite) {
  const auto count = [](int edition) {
    return Must(Plan({.command = "conform",
                      .edition = edition,
                      .settings = {.level = "quick",
                                   .filters = {"loading/*"},
                                   .model = "esm2-8m"}}))
        .size();
  };
  EXPECT_EQ(count(1), 0);
  EXPECT_EQ(count(3), 3);
  EXPECT_EQ(count(4), 0);
}

TEST(PlanTest, AnEarlierSuiteKeepsItsShorterSweepOnAnAccelerator) {
  const auto count = [](const std::string& suite) {
    return Must(Plan({.command = "bench",
                      .suite = suite,
                      .settings = {.filters = {"scaling/*/batch/*"},
                                   .model = "esm2-8m",
                                   .device = "cuda"}}))
        .size();
  };
  EXPECT_EQ(count("a363e4f81afa98ee"), 4);
  EXPECT_EQ(count(SuiteDigest()), 8);
}

TEST(PlanTest, OtherModelsAreBenchmarkedOnlyOnRequest) {
  EXPECT_THAT(Ids("bench", "", "*"), Not(Contains("scaling/esm2-650m/size")));
  EXPECT_THAT(Ids("bench", "", "scaling/*"),
              Contains("scaling/esm2-650m/size"));
  EXPECT_THAT(Ids("qualify", "full"), IsSupersetOf(Ids("bench", "")));
  EXPECT_THAT(Ids("qualify", "standard"), Contains("cores/esm2-8m/same-bits"));
}

TEST(PlanTest, FiltersAddAndExclusionsRemove) {
  std::vector<std::string> ids;
  for (const Step& step :
       Must(Plan({.command = "bench",
                  .settings = {.filters = {"tokenizer/*", "batch/*0"},
                               .exclusions = {"*/20", "checked/*/50"},
                               .model = "m"}})))
    ids.push_back(step.id);
  EXPECT_THAT(ids, ElementsAre("tokenizer/mixed", "batch/m/10"));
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

TEST(PlanTest, ALatencyTakesAnyLengthThatCanRunWhole) {
  EXPECT_THAT(Ids("bench", "", "latency/*/1"),
              ElementsAre("latency/esm2-8m/1"));
  EXPECT_THAT(Ids("bench", "", "checked/latency/esm2-8m/65534"),
              ElementsAre("latency/esm2-8m/65534"));
  EXPECT_THAT(Ids("bench", "", "latency/*/65535"), testing::IsEmpty());
  EXPECT_THAT(Ids("bench", "", "*/10"), ElementsAre("batch/esm2-8m/10"));
}

}  // namespace

}  // namespace esmark::internal::qualify
