// Classifiers and adapters, from the command line.

#include <string>

#include "absl/strings/str_cat.h"
#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::HasSubstr;

class FineTunedTest : public CliTest {
 protected:
  FineTunedTest() {
    EXPECT_EQ(Shell("cp -rL $ROOT/data/adapters/* . && chmod -R u+w ."), 0);
    Write("in.fasta", ">z\nMKTAYIAKQR<mask>ISFVKSH\n>=a\nMK\n");
  }
};

TEST_F(FineTunedTest, PredictKeepsTheOrderOfTheInputAndNamesTheLabels) {
  Write("sequence/config.json",
        R"({"id2label": {"0": "no", "1": "yes, often", "2": "=maybe"}})");
  ASSERT_EQ(Shell("esmark predict in.fasta --adapter sequence -o out.csv"), 0);
  EXPECT_THAT(
      Read("out.csv"),
      testing::MatchesRegex(
          "id,label,no,\"yes, often\",'=maybe\nz,[^\n]*\n'=a,[^\n]*\n"));
  ASSERT_EQ(Shell("esmark predict in.fasta --model token -o out.tsv && tail -2 "
                  "out.tsv | cut -f1-3"),
            0);
  EXPECT_THAT(Read("stdout"), testing::EndsWith("'=a\t1\tM\n'=a\t2\tK\n"));
  EXPECT_EQ(Shell("esmark predict in.fasta --model base -o none.csv"), 2);
  EXPECT_FALSE(Exists("none.csv"));
}

TEST_F(FineTunedTest, NamesThatDoNotFitTheLabelsGetAWarning) {
  Write("sequence/config.json",
        R"({"id2label": {"1": "a", "2": "b", "3": "c"}})");
  ASSERT_EQ(Shell("esmark predict in.fasta --adapter sequence -o out.csv"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("id2label is not used"));
  EXPECT_THAT(Read("out.csv"),
              testing::StartsWith("id,label,LABEL_0,LABEL_1,"));
}

TEST_F(FineTunedTest, EsmCPassesTheWholeSuiteUnlessItIsFaulty) {
  const std::string conform =
      "esmark conform --model $ROOT/data/families/esmc --exclude 'family/*' "
      "--exclude 'quality/*' --out r";
  EXPECT_EQ(Shell(conform + " && esmark verify r"), 0) << Read("stdout");
  EXPECT_EQ(
      Shell(conform +
            " --filter '*/hidden' --subject \"$FAULTY unbiased-variance\""),
      1);
  EXPECT_THAT(Read("stdout"), HasSubstr("(unbiased-variance)"));
}

TEST_F(FineTunedTest, ShardsJoinByTheirWeightsAndAdapterAndNotByAFoldersName) {
  const std::string embed = "esmark embed in.fasta --adapter ";
  ASSERT_EQ(
      Shell("cp -r base copy && " + embed + "plain --shard 1/2 -o 1.h5 && " +
            embed + "plain --model copy --shard 2/2 -o 2.h5 && " + embed +
            "dora --shard 2/2 -o other.h5"),
      0);
  EXPECT_EQ(Shell("esmark merge 1.h5 2.h5 -o all.h5"), 0);
  EXPECT_EQ(Shell("esmark merge 1.h5 other.h5 -o mixed.h5"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("the adapter changed"));
}

TEST_F(FineTunedTest, AClassifierIsJudgedByItsOwnHead) {
  const std::string conform =
      "esmark conform --model sequence --filter 'predictions/*' --filter "
      "'*/one' --filter '*/logits' --out r";
  ASSERT_EQ(Shell(conform + " --precision bf16 && esmark verify r"), 0)
      << Read("stdout");
  EXPECT_THAT(Read("stdout"), HasSubstr("of 100 predictions changed"));
  Result result = ResultIn("r");
  EXPECT_EQ(result.cases.size(), 2);
  EXPECT_EQ(result.models.at(0).adapter_sha256.size(), 64);
  EXPECT_GT(result.predictions.at(0).largest_change, 0);
  result.predictions[0].changed += 1;
  Write("r/result.json", SerializeResult(result));
  EXPECT_EQ(Shell("esmark verify r"), 1);
  EXPECT_EQ(Shell(conform + " --subject \"$FAULTY large-logits\""), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("head_against_own_hidden"));
}

TEST_F(FineTunedTest, EveryCommandRefusesADamagedPinnedModel) {
  const std::string snapshot =
      "hub/models--facebook--esm2_t6_8M_UR50D/snapshots/"
      "c731040fcd8d73dceaa04b0a8e6329b345b0f5df";
  ASSERT_EQ(
      Shell(absl::StrCat("mkdir -p ", snapshot, " && cd ", snapshot,
                         " && cp -L $ROOT/../esm2_8m/*.* . && chmod u+w * && "
                         "printf damage | dd of=model.safetensors bs=1 "
                         "seek=9000000 conv=notrunc")),
      0);
  Write("one.fasta", ">a\nMK\n");
  for (const std::string command :
       {"inspect", "score one.fasta -o s.csv", "embed one.fasta -o e.h5"}) {
    EXPECT_EQ(
        Shell("ESMARK_CACHE=$PWD/cache esmark " + command + " --model esm2-8m"),
        2)
        << command;
    EXPECT_THAT(Read("stderr"), HasSubstr("model.safetensors"));
  }
}

}  // namespace

}  // namespace esmark::internal::cli
