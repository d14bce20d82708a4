// `bench --fasta` and `conform --fasta`.

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/testing.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "result/statistics.h"

namespace esmark::internal::cli {
namespace {

using ::testing::HasSubstr;

class OwnProteinsTest : public CliTest {
 protected:
  // Writes `count` records of each of the lengths.
  void WriteProteins(const std::string& name, int count,
                     const std::vector<int>& lengths) {
    std::string text;
    std::mt19937 random;
    for (const int length : lengths) {
      for (int i = 0; i < count; ++i) {
        absl::StrAppend(&text, ">p", length, "_", i, "\n");
        for (int j = 0; j < length; ++j) text += "MKTLEQWSDP"[random() % 10];
        text += "\n";
      }
    }
    Write(name, text);
  }
};

TEST_F(OwnProteinsTest, ASampleKeepsTheMixOfASortedFile) {
  WriteProteins("a.fasta", 5000, {8, 28});
  ASSERT_EQ(Shell("esmark bench $M --fasta a.fasta --filter '*/custom' "
                  "--rounds 1 --out r"),
            0);
  EXPECT_THAT(Read("stdout"),
              HasSubstr("a.fasta: 10000 proteins, 180000 residues"));
  const BenchmarkRecord record = ResultIn("r").benchmarks.at(0);
  const double proteins_per_second = record.counters.at("proteins_per_second");
  EXPECT_NEAR(Median(Values(record)) / proteins_per_second, 20, 0.5);
  EXPECT_NEAR(record.counters.at("whole_file_seconds") * proteins_per_second,
              10000, 300);
  EXPECT_EQ(Shell("esmark verify r"), 0);
}

TEST_F(OwnProteinsTest, OnlyTheSameSequencesAreOneSeries) {
  Write("a.fasta", ">a\nMKTL\n>b\nWW\n");
  Write("same.fasta", ">x y\r\nmk\r\ntl*\r\n\r\n>z\r\nWW");
  Write("other.fasta", ">a\nMKTL\n>b\nWY\n");
  ASSERT_EQ(
      Shell("for name in a same other; do esmark bench $M --fasta $name.fasta "
            "--filter '*/custom' --rounds 1 --out $name || exit; done"),
      0);
  EXPECT_EQ(ResultIn("a").benchmarks.at(0).Series(),
            ResultIn("same").benchmarks.at(0).Series());
  EXPECT_EQ(Shell("esmark compare a other"), 3);
  EXPECT_THAT(Read("stdout"),
              HasSubstr("the proteins or the latency bound differ"));
  ASSERT_EQ(Shell("esmark report a same other --format csv | head -1 | grep -o "
                  "custom | wc -l"),
            0);
  EXPECT_EQ(Read("stdout"), "2\n");
}

TEST_F(OwnProteinsTest, AFaultOnOneLongProteinIsFoundAndLocated) {
  WriteProteins("a.fasta", 1, {3, 40, 700, 90});
  const std::string conform =
      "esmark conform $M --fasta a.fasta --filter '*/custom' --out r";
  EXPECT_EQ(Shell(conform + " --precision int8 && esmark verify r"), 0);
  EXPECT_EQ(Shell(conform + " --subject \"$FAULTY truncated-mean\""), 1);
  EXPECT_THAT(Read("stdout"),
              HasSubstr("line 5, record p700_0, which has 700 residues"));
}

TEST_F(OwnProteinsTest, ABadFileIsRefusedBeforeAnythingRuns) {
  Write("bad.fasta", ">a\nMKT\n>b\nMK1T\n");
  Write("empty.fasta", "");
  WriteProteins("long.fasta", 1, {65535});
  for (const auto& [file, words] : {std::pair("bad.fasta", "line 4, record b"),
                                    {"empty.fasta", "empty.fasta"},
                                    {"long.fasta", "at most 65534"},
                                    {"absent.fasta", "absent.fasta"}}) {
    EXPECT_EQ(Shell(absl::StrCat("esmark bench $M --out r --fasta ", file)), 2);
    EXPECT_THAT(Read("stderr"), HasSubstr(words));
    EXPECT_FALSE(Exists("r"));
  }
}

TEST_F(OwnProteinsTest, APeakLoadHasItsCurveAndItsBound) {
  const TinyModel model(16, 1, 16, 1);
  WriteProteins("a.fasta", 3, {20});
  ASSERT_EQ(Shell("esmark bench --fasta a.fasta --filter 'server/*' "
                  "--latency-bound 1m --out r --model " +
                  model.Save()),
            0);
  const BenchmarkRecord record = ResultIn("r").benchmarks.at(0);
  EXPECT_THAT(record.conditions,
              testing::StartsWith("p99 within 1m, proteins "));
  EXPECT_EQ(record.requests.size(), 4096);
  ASSERT_GE(record.load_curve.size(), 5);
  EXPECT_THAT(Values(record),
              testing::ElementsAre(record.load_curve.back().rate));
  EXPECT_LT(record.load_curve.back().rate, record.counters.at("capacity"));
  EXPECT_THAT(Read("r/report.html"), HasSubstr("Latency against load"));
  EXPECT_EQ(Shell("esmark verify r"), 0);
}

TEST_F(OwnProteinsTest, ABoundThatNoRateKeepsGivesAPeakOfZero) {
  const TinyModel model(16, 1, 16, 1);
  WriteProteins("a.fasta", 3, {20});
  ASSERT_EQ(Shell("esmark bench --fasta a.fasta --filter 'server/*' "
                  "--latency-bound 1us --out r --model " +
                  model.Save()),
            0);
  EXPECT_THAT(Values(ResultIn("r").benchmarks.at(0)), testing::ElementsAre(0));
  EXPECT_THAT(Read("stdout"), HasSubstr("no rate keeps p99 within 1us"));
}

TEST_F(OwnProteinsTest, NoVerdictSeemsToCoverProteinsThatItDidNotRun) {
  Write("a.fasta", ">a\nMKTL\n");
  Write("b.fasta", ">a\nMKTW\n");
  EXPECT_EQ(Shell("esmark conform $M --fasta a.fasta --filter '*/hidden'"), 2);
  ASSERT_EQ(Shell("for name in a b; do esmark conform $M --fasta $name.fasta "
                  "--filter '*/custom' --out $name || exit; done"),
            0);
  EXPECT_EQ(Shell("esmark compare a b"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("proteins: "));
}

}  // namespace

}  // namespace esmark::internal::cli
