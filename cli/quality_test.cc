#include <string>

#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using QualityTest = CliTest;

// transformers gives a mean cross entropy of 2.5380 on the probe.
TEST_F(QualityTest, Int8IsCloseToFp32AndVerifyRejectsAnEditedFigure) {
  ASSERT_EQ(Shell("esmark conform $M --subject \"$FAULTY none\" --precision "
                  "int8 --filter 'quality/*' --out r"),
            0);
  EXPECT_THAT(Read("stdout"), testing::HasSubstr("meets the 99% tier"));
  Result result = ResultIn("r");
  QualityRecord& quality = result.quality.at(0);
  EXPECT_GE(quality.masks, 3000);
  EXPECT_NEAR(quality.fp32_perplexity, 12.654, 0.002);
  EXPECT_NEAR(quality.perplexity, quality.fp32_perplexity, 0.1);
  EXPECT_NEAR(quality.accuracy, quality.fp32_accuracy, 0.01);
  EXPECT_EQ(Shell("esmark verify r"), 0);

  quality.embedding_cosine = 1;
  Write("r/result.json", SerializeResult(result));
  EXPECT_EQ(Shell("esmark verify r"), 1);
  EXPECT_THAT(Read("stdout"), testing::HasSubstr("quality: its figures"));
}

TEST_F(QualityTest, AnOpenBenchmarkMeasuresWhatAClosedOneFails) {
  Write("int4", "sed -u s/int4/int8/ | esmark serve");
  const std::string bench =
      "esmark bench $M --subject 'cmd:sh int4' --rounds 1 --filter "
      "'latency/*/50' --out r";
  EXPECT_EQ(Shell(bench + " --precision int4"), 2);
  EXPECT_THAT(Read("stderr"), testing::HasSubstr("--open"));

  ASSERT_EQ(
      Shell(bench + " --precision INT4 --open --vs esmark --vs-precision fp32"),
      0)
      << Read("stdout");
  EXPECT_THAT(Read("stdout"),
              testing::StartsWith("PASS with accuracy not judged"));
  Result result = ResultIn("r");
  EXPECT_EQ(result.settings.precision.name(), "int4");
  EXPECT_GT(result.benchmarks.at(0).counters.at("embedding_error"), 1e-4);
  EXPECT_LT(result.benchmarks.at(1).counters.at("embedding_error"), 1e-4);
  EXPECT_LT(result.quality.at(0).ShareKept(), result.quality.at(1).ShareKept());
  EXPECT_EQ(Shell("esmark verify r"), 0);

  // verify must not accept it as a run that was judged against a budget.
  result.settings.open = false;
  result.settings.precision = Precision::kFp32;
  Write("r/result.json", SerializeResult(result));
  EXPECT_EQ(Shell("esmark verify r"), 1);
}

}  // namespace
}  // namespace esmark::internal::cli
