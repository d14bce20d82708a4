// Subjects that break the protocol: our own engine, behind a shell pipeline.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "conformance/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::conformance {
namespace {

using ::testing::HasSubstr;

// Request 1 loads the model, and each case here sends one more request.
constexpr char kCase[] = "mask/{model}/none";

Session SessionOf(const std::string& script,
                  absl::Duration timeout = absl::Minutes(1)) {
  Launch launch =
      LaunchOn8m({"/bin/sh", "-c",
                  absl::StrReplaceAll(script, {{"SERVE", "./esmark serve"}})});
  launch.timeout = timeout;
  return {std::move(launch), /*seed=*/1};
}

struct Misbehaviour {
  std::string name;
  std::string script;  // Misbehaves at request 3.
  CaseStatus status;
  std::string reason;
};

class MisbehaviourTest : public testing::TestWithParam<Misbehaviour> {};

TEST_P(MisbehaviourTest, IsRecordedOnItsCaseAndTheRunGoesOn) {
  Session session = SessionOf(GetParam().script, absl::Seconds(8));
  EXPECT_EQ(RunById(kCase, session).status, CaseStatus::kPass);
  const CaseRecord record = RunById(kCase, session);
  EXPECT_EQ(Name(record.status), Name(GetParam().status));
  EXPECT_THAT(record.reason, HasSubstr(GetParam().reason));
  EXPECT_EQ(RunById(kCase, session).status, CaseStatus::kPass);
}

std::vector<Misbehaviour> Misbehaviours() {
  using enum CaseStatus;
  return {
      {"Exits", "sed -u 2q | SERVE; exit 7", kCrash, "code 7"},
      {"IsKilled", "sed -u 2q | SERVE; kill -SEGV $$", kCrash, "signal 11"},
      {"Hangs", "sed -u 3d | SERVE", kTimeout, "no reply within 8s"},
      {"PrintsJunk", "SERVE | sed -u '3s/.*/Loading.../'", kFail, "Loading..."},
      {"PrintsForever", "sed -u 2q | SERVE; read x; cat /dev/zero", kFail,
       "more than its one line"},
      {"EchoesAnOldId", R"(SERVE | sed -u '3s/"id":3/"id":2/')", kFail, "id"},
      {"WritesAnotherFile", "sed -u '3s/out-/old-/' | SERVE", kFail,
       "without writing"},
      {"WritesAWrongShape", R"(sed -u '3s/\[\[0,/[[0,1,/' | SERVE)", kFail,
       "shape [59, 320], not [58, 320]"},
      {"WritesTooLittle", R"(sed -u '3s/,"logits"//' | SERVE)", kFail,
       "no tensor logits.0"},
      {"WritesStaleValues", R"(sed -u '3s/\[\[0,[0-9]*/[[0,24/' | SERVE)",
       kFail, "over its limit"},
      {"Refuses", "sed -u '3s/run/walk/' | SERVE", kSkip, "unknown op"},
  };
}

INSTANTIATE_TEST_SUITE_P(, MisbehaviourTest, testing::ValuesIn(Misbehaviours()),
                         [](const auto& test) { return test.param.name; });

TEST(SessionTest, ARefusalIsOptionalOnlyIfTheCaseIs) {
  Session session =
      SessionOf(R"(sed -u 's/"run"/"walk"/' | SERVE | sed -u 's/"layers",//')");
  EXPECT_TRUE(RunById(kCase, session).required);
  const CaseRecord optional = RunById("parity/{model}/layers", session);
  EXPECT_EQ(optional.status, CaseStatus::kSkip);
  EXPECT_FALSE(optional.required);
}

TEST(SessionTest, AFeatureThatIsClaimedMustBeServed) {
  Session session = SessionOf(R"(sed -u 's/"gelu"/"relu"/' | SERVE)");
  const CaseRecord record = RunById("operator/{model}/gelu", session);
  EXPECT_EQ(record.status, CaseStatus::kSkip);
  EXPECT_TRUE(record.required);
}

TEST(SessionTest, AFullDiskIsNotTheSubjectsFault) {
  Session session =
      SessionOf(R"(sed -u 's|"out":"[^"]*"|"out":"/dev/full"|' | SERVE)");
  const CaseRecord record = RunById(kCase, session);
  EXPECT_TRUE(record.missed()) << record.reason;
  EXPECT_THAT(record.reason, HasSubstr("No space left"));
}

TEST(SessionTest, TimeSpentSuspendedIsNoTimeout) {
  // The subject stops this process for longer than the timeout.
  Session session = SessionOf(
      "kill -STOP $PPID; sleep 6; kill -CONT $PPID; SERVE", absl::Seconds(5));
  const CaseRecord record = RunById(kCase, session);
  EXPECT_EQ(record.status, CaseStatus::kPass) << record.reason;
}

TEST(SessionTest, IdsMustBeWholeNumbers) {
  Session session = SessionOf("SERVE | sed -u 's/,20,/,20.5,/'");
  EXPECT_EQ(RunById("tokenizer/rules", session).status, CaseStatus::kFail);
}

TEST(SessionTest, StopsWaitingForASubjectThatAlwaysHangs) {
  Session session = SessionOf(
      R"(read x; echo '{"id": 1, "ok": true, "protocol": 1}'; sleep 100)",
      absl::Seconds(1));
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(RunById(kCase, session).status, CaseStatus::kTimeout);
  const CaseRecord record = RunById(kCase, session);
  EXPECT_EQ(record.status, CaseStatus::kSkip);
  EXPECT_TRUE(record.required);
}

}  // namespace

}  // namespace esmark::internal::conformance
