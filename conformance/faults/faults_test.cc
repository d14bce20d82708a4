#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "conformance/diagnosis.h"
#include "conformance/faults/blind_spots.h"
#include "conformance/faults/planting.h"
#include "conformance/golden/budgets.h"
#include "conformance/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::conformance {
namespace {

using ::testing::Contains;
using ::testing::Not;

CaseRecord RunWith(const std::string& fault, std::string_view id,
                   Precision precision = Precision::kFp32) {
  Session session(LaunchOn8m({kFaultySubject, fault}, precision), /*seed=*/1);
  return RunById(id, session);
}

// The case must fail on its numeric checks, and not because the subject
// crashed.
MATCHER(IsCaught, "") {
  *result_listener << Name(arg.status) << ": " << arg.reason;
  return arg.status == CaseStatus::kFail && !arg.checks.empty();
}

class FaultTest : public testing::TestWithParam<size_t> {};

TEST_P(FaultTest, IsCaughtByItsCase) {
  const Fault fault = Must(AllFaults())[GetParam()];
  EXPECT_THAT(RunWith(fault.name, fault.caught_by), IsCaught());
}

INSTANTIATE_TEST_SUITE_P(, FaultTest,
                         testing::Range<size_t>(0, Must(AllFaults()).size()),
                         [](const auto& test) {
                           return absl::StrReplaceAll(
                               Must(AllFaults())[test.param].name,
                               {{"-", "_"}});
                         });

TEST(FaultsTest, WithoutAFaultTheSameCasesPass) {
  Session session(LaunchOn8m({kFaultySubject, "none"}), /*seed=*/1);
  std::set<std::string> ids;
  for (const Fault& fault : Must(AllFaults())) ids.insert(fault.caught_by);
  for (const std::string& id : ids)
    EXPECT_EQ(RunById(id, session).status, CaseStatus::kPass) << id;
}

TEST(FaultsTest, AMissingRescalingFailsInEveryPrecision) {
  for (const Precision precision : kBudgetedPrecisions) {
    EXPECT_THAT(RunWith("no-rescaling", "mask/{model}/rescaling", precision),
                IsCaught());
    EXPECT_EQ(RunWith("none", "mask/{model}/rescaling", precision).status,
              CaseStatus::kPass);
  }
}

TEST(FaultsTest, FaultsOfShapeFailEvenInEightBits) {
  for (const Fault& fault : Must(AllFaults())) {
    if (!std::set<std::string>{"mean-with-cls", "truncated-mean",
                               "large-embeddings", "small-embeddings",
                               "large-logits", "fresh-noise", "one-wrong-token",
                               "padding-from-ids", "padded-dropout-length",
                               "pack-wide-mask-share"}
             .contains(fault.name))
      continue;
    EXPECT_THAT(RunWith(fault.name, fault.caught_by, Precision::kFp8),
                IsCaught())
        << fault.name;
    EXPECT_EQ(RunWith("none", fault.caught_by, Precision::kFp8).status,
              CaseStatus::kPass)
        << fault.name;
  }
}

std::vector<std::string> FindingsOn(const std::string& fault,
                                    Precision precision) {
  Session session(LaunchOn8m({kFaultySubject, fault}, precision), /*seed=*/1);
  JudgedCases cases;
  const std::string id = "layers/{model}/heads";
  cases[id].failed = RunById(id, session, &cases[id].evidence).failed();
  std::vector<std::string> messages;
  for (const Finding& finding : Diagnose(session, cases).findings)
    messages.push_back(finding.message);
  return messages;
}

TEST(FaultsTest, FaultyHeadsAreLocatedInEightBits) {
  using ::testing::ElementsAre;
  using ::testing::HasSubstr;
  EXPECT_THAT(FindingsOn("dead-head", Precision::kFp8),
              ElementsAre(HasSubstr("head 7 of layer 3")));
  EXPECT_THAT(FindingsOn("swapped-heads", Precision::kInt8),
              ElementsAre(HasSubstr("heads 4 and 13 of layer 5")));
  EXPECT_THAT(FindingsOn("none", Precision::kFp8), testing::IsEmpty());
}

TEST(FaultsTest, LowerPrecisionDoesNotPassForFp32) {
  for (const char* precision : {"fp16", "bf16"}) {
    Session session(LaunchOn8m({kEsmark, "serve", "--backend=reference",
                                "--precision", precision}),
                    1);
    EXPECT_THAT(RunById("mask/{model}/none", session), IsCaught());
  }
}

TEST(BlindSpotsTest, TheMatrixHasEveryFaultAndFp32SeesThemAll) {
  std::vector<std::string> names;
  for (const Fault& fault : Must(AllFaults())) names.push_back(fault.name);
  EXPECT_THAT(BlindSpots(Precision::kFp32, {}),
              testing::UnorderedElementsAreArray(names));

  std::vector<CaseRecord> all;
  for (const Case& test : AllCases())
    all.push_back({.id = IdFor(test.id, "esm2-8m"), .checks = {{}}});
  EXPECT_THAT(BlindSpots(Precision::kFp32, all), testing::IsEmpty());
  EXPECT_THAT(BlindSpots(Precision::kBf16, all), Not(Contains("tanh-gelu")));
  EXPECT_THAT(BlindSpots(Precision::kInt8, all), Contains("unbiased-variance"));
  std::erase_if(all, [](const CaseRecord& record) {
    return record.id.starts_with("layers/");
  });
  EXPECT_THAT(BlindSpots(Precision::kBf16, all), Contains("tanh-gelu"));
}

TEST(BlindSpotsTest, TheMatrixWasMeasuredWithThePresentBudgets) {
  EXPECT_EQ(BudgetsOfMatrix(), BudgetsDigest("esm2-8m"))
      << "Run //conformance/faults:make_matrix.";
}

TEST(BlindSpotsTest, NoneIsLargerThanHonestRounding) {
  for (const Precision precision : kBudgetedPrecisions)
    EXPECT_LE(LargestBlindSpot(precision), 1) << Name(precision);
}

TEST(BlindSpotsTest, ALargerModelGetsNoCreditForWhat8mWouldSee) {
  const auto unseen_by = [](const char* id) {
    return BlindSpots(Precision::kBf16, {{.id = id, .checks = {{}}}});
  };
  EXPECT_THAT(unseen_by("parity/esm2-8m/hidden"),
              Not(Contains("no-rescaling")));
  EXPECT_THAT(unseen_by("parity/esm2-650m/hidden"), Contains("no-rescaling"));
  EXPECT_THAT(unseen_by("parity/esm2-650m/hidden"), Not(Contains("no-rotary")));
}

}  // namespace

}  // namespace esmark::internal::conformance
