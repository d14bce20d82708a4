// Gates, baselines, dashboards and fleets, through the program.

#include <string>

#include "cli/testing.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/testing.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class RegressionTest : public CliTest {
 protected:
  void Store(const std::string& folder, const Result& result) {
    Write(folder + "/result.json", SerializeResult(result));
  }

  report::SimulatedMachine machine_ = report::SimulatedMachine(2, 0, 0.002);
  const TinyModel model_ = TinyModel(16, 1, 16, 1);
  const std::string tiny_ = " --model " + model_.Save() + " ";
};

TEST_F(RegressionTest, TheGateUsesFreshProcessesAndItsVerdictCanBeVerified) {
  // Noise cannot explain a slowdown by a factor of twenty.
  ASSERT_EQ(
      Shell("esmark bench $M --filter 'latency/*/50' --subject \"$SICK slow "
            "2000\" --vs 'cmd:esmark serve' --gate --gate-time 5m --out r"),
      1)
      << Read("stdout");
  EXPECT_THAT(Read("stdout"), HasSubstr("slower, "));
  Result result = ResultIn("r");
  EXPECT_GE(result.benchmarks.at(0).samples.back().process, 4);
  Shell("esmark verify r");
  EXPECT_THAT(Read("stdout"), HasSubstr("Verified"));
  result.cases.back().status = CaseStatus::kPass;
  result.verdict = Verdict::kPass;
  Store("r", result);
  EXPECT_EQ(Shell("esmark verify r"), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("its samples give fail"));
  result.benchmarks.clear();
  Store("r", result);
  Shell("esmark verify r");
  EXPECT_THAT(Read("stdout"), HasSubstr("its figures are gone"));
}

TEST_F(RegressionTest, AGateDoesNotBlameThisBuildForTheOthersCrash) {
  EXPECT_EQ(
      Shell(
          "esmark bench --filter 'latency/*/50' --vs cmd:false --gate --out r" +
          tiny_),
      1);
  const Result result = ResultIn("r");
  EXPECT_EQ(result.cases.at(0).reason, "no round was timed");
  EXPECT_EQ(result.cases.at(1).status, CaseStatus::kCrash);
}

TEST_F(RegressionTest, AGateChecksButCannotTimeWhatOnlyOneSideOffers) {
  Write("old.sh",
        "esmark serve | while read -r line; do printf '%s\\n' \"$line\" | sed "
        "s/tokenize/other/; done");
  EXPECT_EQ(Shell("esmark bench --filter 'tokenizer/*' --vs 'cmd:sh old.sh' "
                  "--gate --out r" +
                  tiny_),
            3);
  const Result result = ResultIn("r");
  EXPECT_EQ(result.cases.at(0).status, CaseStatus::kPass);
  EXPECT_EQ(result.cases.at(1).status, CaseStatus::kSkip);
  EXPECT_FALSE(result.cases.at(1).required);
}

TEST_F(RegressionTest, AGateOutOfTimeIsInconclusive) {
  const std::string gate =
      "esmark bench --filter 'latency/*/50' --vs esmark --gate --gate-time "
      "1ms" +
      tiny_;
  EXPECT_EQ(Shell(gate), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("inconclusive"));
  EXPECT_EQ(Shell(gate + "--strict"), 3);
  EXPECT_EQ(Shell(gate + "--vs esmark"), 2);
  EXPECT_EQ(Shell(gate + "--threshold 0.05"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("write 5% or 0.05%"));
}

TEST_F(RegressionTest, AQualificationFailsBelowItsBaseline) {
  Result floor = machine_.Run();
  floor.benchmarks.resize(2);
  floor.benchmarks[1].id = "tokenizer/mixed";
  Store("other", floor);
  EXPECT_EQ(Shell("esmark qualify --baseline other" + tiny_), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("none of this run's benchmarks"));
  floor.benchmarks.erase(floor.benchmarks.begin());
  for (Sample& sample : floor.benchmarks[0].samples) sample.value *= 1e15;
  Store("floor", floor);
  EXPECT_EQ(Shell("esmark qualify --baseline floor --precision bf16" + tiny_),
            2);
  EXPECT_EQ(Shell("esmark qualify --baseline floor --rounds 2 --out r" + tiny_),
            1);
  EXPECT_THAT(Read("stdout"), AllOf(HasSubstr("speed/tokenizer/mixed: slower"),
                                    Not(HasSubstr("not judged"))));
  Shell("esmark verify r");
  EXPECT_THAT(Read("stdout"), HasSubstr("Verified"));
}

TEST_F(RegressionTest, CompareGivesEachExitCode) {
  Store("a", machine_.Run());
  Store("b/1", machine_.Run(0.7));
  Store("b/2", machine_.Run(0.7));
  Result unlike = machine_.Run();
  unlike.machine.fingerprint = "other";
  Store("c", unlike);
  EXPECT_EQ(Shell("esmark compare a/result.json a"), 0);
  EXPECT_EQ(Shell("esmark compare a b --format markdown"), 1);
  EXPECT_THAT(Read("stdout"), AllOf(HasSubstr("### FAIL: 3 slower"),
                                    HasSubstr("| throughput/m |")));
  EXPECT_EQ(Shell("esmark compare a c"), 2);
  EXPECT_EQ(Shell("esmark compare a c --allow-unlike"), 0);
  EXPECT_EQ(Shell("esmark compare a a --threshold 1% --strict"), 3);
  Write("b/3/result.json", "{");
  EXPECT_EQ(Shell("esmark compare a b"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("b/3/result.json"));
}

TEST_F(RegressionTest, AReportLeavesOutWhatIsUnreadableAndReplacesNoResult) {
  Store("all/1", machine_.Run());
  Write("all/loose.json", SerializeResult(machine_.Run()));
  Write("all/2/result.json", "{");
  EXPECT_EQ(Shell("esmark report all all/1 -o page.html"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("all/2/result.json"));
  EXPECT_THAT(Read("page.html"),
              AllOf(HasSubstr("2 runs"), HasSubstr("all/2/result.json"),
                    Not(HasSubstr("<script src"))));
  EXPECT_EQ(Shell("esmark report all/1 -o out.XML"), 0);
  EXPECT_THAT(Read("out.XML"), HasSubstr("<testcase"));
  EXPECT_EQ(Shell("esmark report all/2 -o none.html"), 2);
  EXPECT_FALSE(Exists("none.html"));
  EXPECT_EQ(Shell("esmark report all --format github -o all/loose.json"), 2);
  EXPECT_EQ(Shell("esmark report all -o page.html/page.html"), 4);
  EXPECT_EQ(Shell("esmark report all absent"), 2);
  EXPECT_EQ(Shell("esmark report all --format junit | grep -q '<error.*all/2'"),
            0);
  EXPECT_EQ(Shell("ln -s page.html link.csv; esmark report all -o link.csv && "
                  "test -L link.csv"),
            0);
  EXPECT_THAT(Read("page.html"), testing::StartsWith("time,"));
  EXPECT_EQ(Shell("mkfifo pipe; cat pipe & esmark report all --format csv -o "
                  "pipe; wait; test -p pipe"),
            0);
  EXPECT_THAT(Read("stdout"), testing::StartsWith("time,"));
}

TEST_F(RegressionTest, AFleetNamesOnlyWhatStandsOut) {
  for (const std::string host : {"alpha", "beta", "gamma"})
    Store("f/" + host, machine_.Run(1, host));
  EXPECT_EQ(Shell("esmark fleet f --out f && esmark fleet f"), 0);
  Write("hosts", "alpha\r\ndelta\r\n");
  EXPECT_EQ(Shell("esmark fleet f --expect hosts --out out"), 1);
  EXPECT_THAT(Read("stdout"),
              AllOf(HasSubstr("delta  silent"), Not(HasSubstr("alpha"))));
  EXPECT_THAT(Read("out/fleet.json"), HasSubstr("\"silent\""));
  // Not even root can read a loop of symbolic links.
  EXPECT_EQ(Shell("mkdir f/shut; ln -s result.json f/shut; esmark fleet f"), 3);
  ASSERT_EQ(Shell("rm -r f/shut"), 0);
  Write("f/broken/result.json", "");
  EXPECT_EQ(Shell("esmark fleet f"), 3);
}

}  // namespace
}  // namespace esmark::internal::cli
