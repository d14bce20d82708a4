#include "report/analysis/fleet.h"

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/host_list.h"
#include "report/analysis/testing.h"

namespace esmark::internal::report {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<Result> Nodes(int count, uint32_t seed = 1) {
  SimulatedMachine machine(seed);
  std::vector<Result> nodes;
  nodes.reserve(count);
  for (int i = 0; i < count; ++i)
    nodes.push_back(machine.Run(1, absl::StrCat("n", i)));
  return nodes;
}

TEST(FleetTest, NamesTheThreeBadNodesOfAThousandAndNoOther) {
  std::vector<Result> nodes = Nodes(1000);
  // Add a second kind of node. It is slower and gives other bits, but it is
  // healthy.
  SimulatedMachine other(7);
  for (int i = 700; i < 1000; ++i) {
    nodes[i] = other.Run(0.5, absl::StrCat("n", i));
    nodes[i].machine.cores = 4;
    nodes[i].software["system"] = "Linux 5";
    nodes[i].cases[0].digest = "theirs";
  }
  EXPECT_EQ(SurveyFleet(nodes, {}).verdict, Verdict::kPass);
  nodes[17] = other.Run(0.75, "n17");
  nodes[423].cases[0].digest = "flipped";
  nodes[801].machine.memory_bytes = int64_t{47} << 30;
  const Fleet fleet = SurveyFleet(nodes, {});
  EXPECT_EQ(fleet.verdict, Verdict::kFail);
  EXPECT_EQ(fleet.groups.size(), 2);
  EXPECT_THAT(fleet.outliers,
              ElementsAre(FieldsAre("n17", "slow", HasSubstr("group's median")),
                          FieldsAre("n423", "other-bits",
                                    HasSubstr("than on 699 identical nodes")),
                          FieldsAre("n801", "configuration",
                                    "memory_gib: 48, where its group has 64")));
}

TEST(FleetTest, LargeHealthyFleetsSeldomRaiseAnAlarm) {
  size_t named = 0;
  for (uint32_t seed = 0; seed < 20; ++seed)
    named += SurveyFleet(Nodes(1000, seed), {}).outliers.size();
  // The drift has heavy tails, so a few of the 20,000 really are slow.
  EXPECT_LE(named, 4);
}

TEST(FleetTest, SmallHealthyFleetsSeldomRaiseAnAlarm) {
  int alarms = 0;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    const Fleet fleet =
        SurveyFleet(Nodes(3 + static_cast<int>(seed % 20), seed), {});
    if (fleet.outliers.empty()) continue;
    std::cout << "seed " << seed << ": " << fleet.outliers.front().evidence
              << "\n";
    ++alarms;
  }
  EXPECT_LE(alarms, 5);
}

TEST(FleetTest, NamesAMissingCardAFailureAndSilence) {
  std::vector<Result> nodes = Nodes(4);
  for (Result& node : nodes)
    node.machine.topology = {
        .cores = {{}},
        .accelerators = {{"a", "10de:2330"}, {"b", "10de:2330"}}};
  nodes[0].machine.topology.accelerators.pop_back();
  nodes[1].cases[0].status = CaseStatus::kCrash;
  nodes[2].machine.host = "N2.example.org";
  EXPECT_THAT(
      SurveyFleet(nodes, {.expected = {"n2", "n3.example.org", "n4"}}).outliers,
      ElementsAre(
          FieldsAre(
              "n0", "configuration",
              HasSubstr("accelerators: 1 of 10de:2330, where its group has 2")),
          FieldsAre("n1", "failed", HasSubstr("parity/m")),
          FieldsAre("n4", "silent", testing::_)));
}

TEST(FleetTest, AWholeFleetCanBeBelowABaseline) {
  EXPECT_EQ(SurveyFleet(Nodes(3), {.baseline = {SimulatedMachine(9).Run(2)}})
                .outliers.size(),
            3);
  EXPECT_EQ(SurveyFleet(Nodes(3), {.baseline = {SimulatedMachine(9).Run(0.9)}})
                .verdict,
            Verdict::kPass);
  EXPECT_GT(
      SurveyFleet(Nodes(1000), {.baseline = {SimulatedMachine(9).Run(1.2)}})
          .outliers.size(),
      990);
  EXPECT_EQ(SurveyFleet(Nodes(3), {.baseline = {Result()}}).verdict,
            Verdict::kIncomplete);
}

TEST(FleetTest, ABaselineOfAnotherModelJudgesNothing) {
  Result other = SimulatedMachine(9).Run();
  other.benchmarks[0].id = "throughput/other";
  other.benchmarks[2].id = "load/other";
  EXPECT_EQ(SurveyFleet(Nodes(3), {.baseline = {other}}).verdict,
            Verdict::kIncomplete);
  // The higher levels time 650M too, whatever their model.
  std::vector<Result> nodes = Nodes(3);
  for (Result& node : nodes) node.benchmarks[2].id = "load/other";
  EXPECT_EQ(SurveyFleet(nodes, {.baseline = {other}}).verdict,
            Verdict::kIncomplete);
  nodes = Nodes(1);
  nodes[0].benchmarks.clear();
  EXPECT_THAT(
      SurveyFleet(nodes, {.baseline = Nodes(1)}).outliers,
      ElementsAre(FieldsAre("n0", "incomplete", HasSubstr("timed nothing"))));
}

TEST(FleetTest, ANodeThatRanLessThanIdenticalOnesIsIncomplete) {
  std::vector<Result> nodes = Nodes(4);
  const Result whole = nodes[2];
  nodes[2].cases[0].id = "tokenizer/rules";
  EXPECT_THAT(SurveyFleet(nodes, {}).outliers,
              ElementsAre(FieldsAre("n2", "incomplete",
                                    HasSubstr("did not run parity/m"))));
  for (Result& node : nodes)
    node.cases.push_back({.id = "speed/load/m", .status = CaseStatus::kPass});
  nodes[2].cases.pop_back();
  nodes.push_back(whole);
  EXPECT_EQ(SurveyFleet(nodes, {}).verdict, Verdict::kPass);
}

TEST(FleetTest, OnlyAnotherSubjectMayNeverRepeatItsBits) {
  std::vector<Result> nodes = Nodes(4);
  for (Result& node : nodes) node.cases[0].digest = node.machine.host;
  EXPECT_EQ(SurveyFleet(nodes, {}).outliers.size(), 4);
  nodes[1].cases[0].digest = "n0";
  EXPECT_EQ(SurveyFleet(nodes, {}).outliers.size(), 2);
  for (Result& node : nodes) node.settings.backend = "";
  EXPECT_THAT(SurveyFleet(nodes, {}).outliers, IsEmpty());
}

TEST(FleetTest, AHostThatLostADeviceStandsOut) {
  std::vector<Result> nodes = Nodes(3);
  for (Result& on_gpu : Nodes(2)) {
    on_gpu.settings.device = "cuda:0";
    nodes.push_back(on_gpu);
  }
  EXPECT_THAT(SurveyFleet(nodes, {}).outliers,
              ElementsAre(FieldsAre("n2", "configuration",
                                    HasSubstr("no result for cuda:0"))));
}

TEST(HostListTest, AnyUsualFormGivesTheSameHosts) {
  std::mt19937 random(1);
  const auto any = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  for (int trial = 0; trial < 200; ++trial) {
    const std::string end = any({"\n", "\r\n", "\r"});
    std::string text = any({"", "\xEF\xBB\xBF"}) +
                       any({"", "# Rack 4" + end, "Hostname" + end});
    for (const std::string host : {"a-1", "b.example.org"})
      absl::StrAppend(&text, any({"", " ", end, ";;" + end}),
                      any({host, absl::StrCat("\"", host, "\"")}),
                      any({"", ",", "\t", " # new"}), end);
    ASSERT_THAT(Must(ParseHostList(text)), ElementsAre("a-1", "b.example.org"))
        << text;
  }
  EXPECT_THAT(Must(ParseHostList("a, b")), ElementsAre("a", "b"));
}

TEST(HostListTest, WhatIsAmbiguousIsNamed) {
  EXPECT_THAT(ParseHostList("a\nn[1-4]"),
              IsBadInput("line 2: \"n[1-4]\" is a range"));
  EXPECT_THAT(ParseHostList("Nodes of rack 4\na"),
              IsBadInput("start a title with #"));
  EXPECT_THAT(ParseHostList("a,rack1\nb,rack1"), IsBadInput("second column"));
  EXPECT_THAT(ParseHostList("# none\n"), IsBadInput("no host"));
}

}  // namespace
}  // namespace esmark::internal::report
