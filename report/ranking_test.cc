#include "report/text/ranking.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/formats.h"

namespace esmark::internal::report {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// The score of a subject is 2,000 times its speed.
Result RunOfSubjects(const std::map<std::string, double>& speeds,
                     const std::string& host = "a") {
  Result run = {.command = "bench",
                .machine = {.host = host},
                .settings = {.model = "m", .precision = Precision::kFp32}};
  for (const auto& [label, speed] : speeds) {
    run.subjects.push_back({.label = label});
    run.cases.push_back({.subject = label, .status = CaseStatus::kPass});
    run.benchmarks.insert(
        run.benchmarks.end(),
        {{"throughput/m/mixed",
          1,
          label,
          "tokens/s",
          "higher",
          {{8000 * speed}}},
         {"latency/m/50", 1, label, "s", "lower", {{0.052 / speed}}},
         {"latency/m/1000", 1, label, "s", "lower", {{1.002 / speed}}}});
  }
  return run;
}

std::vector<std::string> RanksOf(const Ranking& ranking) {
  std::vector<std::string> ranks;
  ranks.reserve(ranking.subjects.size());
  for (const RankedSubject& row : ranking.subjects)
    ranks.push_back(absl::StrCat(row.rank, row.subject->label));
  return ranks;
}

TEST(RankingTest, TheScoreIsAGeometricMeanAndNeedsAPassAndEveryWorkload) {
  Result run =
      RunOfSubjects({{"a", 1}, {"b", 3}, {"failed", 9}, {"partial", 9}});
  run.cases[2].status = CaseStatus::kFail;
  run.benchmarks.pop_back();
  const Ranking ranking = Rank({&run, 1}).at(0);
  EXPECT_THAT(RanksOf(ranking), ElementsAre("1b", "2a", "0failed", "0partial"));
  EXPECT_NEAR(ranking.subjects[0].score.value_or(0), 6000, 1e-6);
  EXPECT_FALSE(ranking.subjects[2].score);
  EXPECT_FALSE(ranking.subjects[3].score);
  run.settings.open = true;
  EXPECT_FALSE(Rank({&run, 1}).at(0).subjects[0].score);
}

TEST(RankingTest, WithoutScoresTheShorterLatencyLeads) {
  Result run = RunOfSubjects({{"a", 1}, {"b", 3}});
  std::erase_if(run.benchmarks,
                [](const auto& each) { return each.id != "latency/m/50"; });
  const Ranking ranking = Rank({&run, 1}).at(0);
  EXPECT_EQ(ranking.ranked_by, "Latency at 50");
  EXPECT_THAT(RanksOf(ranking), ElementsAre("1b", "2a"));
}

TEST(RankingTest, OtherFilesAndModelsAreKeptApart) {
  std::vector<Result> runs = {RunOfSubjects({{"a", 1}}),
                              RunOfSubjects({{"b", 2}}),
                              RunOfSubjects({{"c", 3}})};
  for (Result& run : runs) {
    run.benchmarks.resize(1);
    run.benchmarks[0].id = "throughput/m/custom";
    run.benchmarks[0].conditions = "proteins " + run.subjects[0].label;
  }
  runs[2].settings.model = "n";
  const std::vector<Ranking> rankings = Rank(runs);
  ASSERT_EQ(rankings.size(), 2);
  EXPECT_THAT(rankings[0].columns, ElementsAre("Throughput (proteins a)",
                                               "Throughput (proteins b)"));
  EXPECT_THAT(RanksOf(rankings[0]), ElementsAre("1a", "0b"));
}

TEST(RankingTest, EveryFormatTellsMachinesApartAndKeepsTextAsText) {
  const std::vector<Result> runs = {RunOfSubjects({{"=<b>", 1}}, "slow"),
                                    RunOfSubjects({{"=<b>", 2}}, "fast")};
  for (const std::string_view format : kRankingFormats) {
    const std::string text = RenderRankings(format, runs);
    EXPECT_LT(text.find("fast: "), text.find("slow: ")) << text;
    EXPECT_THAT(text, HasSubstr("4000"));
  }
  EXPECT_THAT(RenderRankings("html", runs), Not(HasSubstr("<b>")));
  EXPECT_THAT(RenderRankings("markdown", runs), Not(HasSubstr("<b>")));
  EXPECT_THAT(RenderRankings("csv", runs), HasSubstr("'=<b>"));
}

TEST(RankingTest, TheFastestHasTheLargestNumberAndPrecisionsAreFlagged) {
  Result run = RunOfSubjects({{"a", 1}, {"b", 3}});
  std::erase_if(run.benchmarks,
                [](const auto& each) { return each.id != "latency/m/50"; });
  const RankingText alike = DescribeRanking(Rank({&run, 1}).at(0));
  EXPECT_THAT(alike.table.rows, ElementsAre(testing::Contains("3.00x"),
                                            testing::Contains("1.00x")));
  EXPECT_EQ(alike.warning, "");
  run.settings.peer_precisions = {Precision::kInt8};
  EXPECT_THAT(DescribeRanking(Rank({&run, 1}).at(0)).names,
              ElementsAre("b in int8", "a in fp32"));
  for (const char* format : {"text", "html", "markdown"})
    EXPECT_THAT(RenderRankings(format, {&run, 1}),
                HasSubstr("different precisions"));
}

TEST(RankingTest, NeitherAnOpenRunNorAPeerOnASickGpuIsRanked) {
  std::vector<Result> runs = {RunOfSubjects({{"a", 1}}),
                              RunOfSubjects({{"open", 2}}),
                              RunOfSubjects({{"b", 3}, {"c", 4}})};
  for (Result& run : runs)
    std::erase_if(run.benchmarks,
                  [](const auto& each) { return each.unit == "s"; });
  runs[1].settings.open = true;
  runs[2].gpus = {{.device = "cuda:0", .lost = true}};
  runs[2].cases[0].status = CaseStatus::kFail;
  EXPECT_THAT(RanksOf(Rank(runs).at(0)),
              ElementsAre("1a", "0open", "0b", "0c"));
}

}  // namespace

}  // namespace esmark::internal::report
