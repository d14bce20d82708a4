// The protein tasks' tables, and what keeps their work from being lost.

#include <string>

#include "absl/strings/str_cat.h"
#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

class TaskCommandsTest : public CliTest {
 protected:
  TaskCommandsTest() {
    Write("two.fasta", ">z/1\nMKTAY\n>a\nMQIF\n");
    Write(
        "ubiquitin.fasta",
        ">ubiquitin\nMQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSD"
        "YNIQKESTLHLVLRLRGG\n");
  }

  // Starts `command` on a long input, and waits until it has finished a batch.
  std::string OnceItHasBegun(const std::string& command) {
    std::string fasta;
    for (int i = 0; i < 60; ++i)
      absl::StrAppend(&fasta, ">p", i, "\n", std::string(300 + i, 'K'), "\n");
    Write("long.fasta", fasta);
    return command +
           " & while [ ! -s out.h5.journal ] && kill -0 $!; do sleep 0.01; "
           "done; ";
  }
};

TEST_F(TaskCommandsTest, FilesRecordTheOrderOfSeveralInputs) {
  ASSERT_EQ(Shell("esmark embed two.fasta ubiquitin.fasta $M -o v.h5 --logits "
                  "l.safetensors"),
            0);
  EXPECT_THAT(Read("v.h5"), HasSubstr(R"(["z%2F1","a","ubiquitin"])"));
  EXPECT_THAT(Read("stderr"), HasSubstr("z/1 is stored as z%2F1"));
  EXPECT_THAT(Read("l.safetensors"),
              HasSubstr(R"("columns":"[\"<cls>\",\"<pad>\")"));
  EXPECT_EQ(Shell("esmark embed two.fasta ./two.fasta $M -o v.h5"), 2);
  EXPECT_THAT(Read("stderr"),
              HasSubstr("./two.fasta, line 1, record z/1: duplicate"));
}

TEST_F(TaskCommandsTest, MergedShardsGiveTheMatrixOfTheWholeJob) {
  const std::string embed = "esmark embed two.fasta ubiquitin.fasta $M -o ";
  ASSERT_EQ(
      Shell(embed + "whole.npz && " + embed + "1.h5 --shard 1/2 && " + embed +
            "2.safetensors --shard 2/2 && esmark merge 2.safetensors 1.h5 -o "
            "merged.npz"),
      0)
      << Read("stderr");
  EXPECT_TRUE(Read("merged.npz") == Read("whole.npz"));
  EXPECT_EQ(Shell(embed + "rows.npz --pool none"), 2);
  ASSERT_EQ(Shell(embed + "7.h5 --shard 7/5000"), 0);
  EXPECT_EQ(Shell("esmark merge 7.h5 -o all.h5"), 2);
  EXPECT_THAT(Read("stderr"),
              HasSubstr("1/5000 to 6/5000, 8/5000 to 5000/5000"));
}

// The whole input is 100 kB, and no file may exceed 25 kB.
TEST_F(TaskCommandsTest, AShardSpoolsOnlyItsOwnShare) {
  std::string fasta;
  for (int i = 0; i < 400; ++i)
    absl::StrAppend(&fasta, ">p", i, "\n", std::string(50 + i, 'K'), "\n");
  Write("in.fasta", fasta);
  const std::string embed = " $M --shard 3/100 -o ";
  ASSERT_EQ(Shell("esmark embed -" + embed + "piped.h5 <in.fasta"), 0);
  ASSERT_EQ(Shell("ulimit -f 50; esmark embed in.fasta" + embed + "read.h5"),
            0);
  EXPECT_TRUE(Read("piped.h5") == Read("read.h5"));
  EXPECT_EQ(Shell("ulimit -f 50; esmark embed -" + embed + "x.h5 <in.fasta"),
            4);
}

TEST_F(TaskCommandsTest, AJobWhoseWorkFilesWereDeletedPublishesOnlyItsOwn) {
  const std::string start =
      OnceItHasBegun("esmark embed long.fasta $M -o out.h5");
  ASSERT_EQ(Shell(start + "kill -STOP $!; rm out.h5.*; : >out.h5.draft; kill "
                          "-CONT $!; wait $!"),
            0);
  ASSERT_EQ(Shell("esmark embed long.fasta $M -o whole.h5"), 0);
  EXPECT_TRUE(Read("out.h5") == Read("whole.h5"));
}

TEST_F(TaskCommandsTest, RestartDropsTheWorkOfAnotherJob) {
  ASSERT_EQ(Shell(OnceItHasBegun("esmark embed long.fasta $M -o out.h5") +
                  "kill $!; wait $!"),
            3);
  EXPECT_EQ(Shell("esmark embed two.fasta $M -o out.h5"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("--restart"));
  EXPECT_EQ(Shell("esmark embed two.fasta $M -o out.h5 --restart"), 0);
}

// In transformers, ubiquitin's pseudo-log-likelihood is -175.96, and with I44
// masked, isoleucine has a probability of 0.2153.
TEST_F(TaskCommandsTest, LikelihoodsAndSitesMatchTransformers) {
  ASSERT_EQ(Shell("esmark likelihood ubiquitin.fasta two.fasta $M -o -"), 0);
  EXPECT_THAT(Read("stdout"),
              MatchesRegex("id,length,log_likelihood,perplexity\nubiquitin,76,-"
                           "175.96[0-9]*,10.127[0-9]*\nz/1,5,.*\na,4,.*"));
  ASSERT_EQ(Shell("sed 's/RLIF/RL<mask>F/' ubiquitin.fasta >masked.fasta && "
                  "esmark likelihood masked.fasta $M --per-site -o - | cut -d, "
                  "-f2,3,12"),
            0);
  EXPECT_THAT(Read("stdout"),
              MatchesRegex("position,residue,I\n44,<mask>,0.2153[0-9]*\n"));
  EXPECT_EQ(Shell("esmark likelihood masked.fasta $M -o -"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("--per-site"));
}

// I44A scores -1.97, K63R -1.33 and K48R -0.19.
TEST_F(TaskCommandsTest, TwoClassesGiveAnAuroc) {
  Write("t.csv",
        "mutant,fit,call\nI44A,0,Pathogenic\nK63R,1,Benign\nK48R,0,"
        "pathogenic\nWT,1,Benign\n");
  const std::string score =
      "esmark score ubiquitin.fasta $M --variants t.csv -o s.csv --measured ";
  ASSERT_EQ(Shell(score + "fit"), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("AUROC 0.7500 for 1 scoring above 0"));
  ASSERT_EQ(Shell(score + "call"), 0);
  EXPECT_THAT(Read("stdout"),
              HasSubstr("AUROC 0.7500 for benign scoring above pathogenic"));
}

TEST_F(TaskCommandsTest, OneRunScoresManyProteins) {
  Write("t.csv", "gene,mutant\nubiquitin,I44A\na,Q2A\nubiquitin,K48R\n");
  const std::string score = "esmark score two.fasta ubiquitin.fasta $M -o - ";
  ASSERT_EQ(Shell(score + "--variants t.csv"), 0);
  EXPECT_THAT(Read("stdout"),
              ContainsRegex("I44A,-1.9673.*\na,Q2A,-?[0-9].*K48R,-0.18[56]"));
  ASSERT_EQ(Shell(score + "| cut -d, -f1 | uniq -c | tr -d ' '"), 0);
  EXPECT_EQ(Read("stdout"), "1id\n95z/1\n76a\n1444ubiquitin\n");
  ASSERT_EQ(Shell(score + "--variants t.csv --id a"), 0);
  EXPECT_THAT(Read("stdout"), ContainsRegex("I44A,\na,Q2A,-?[0-9]"));
  // One protein that does not fit its rows does not stop the others.
  Write("t.csv", "gene,mutant\nubiquitin,I44A\na,W2A\na,W3A\na,F4A\n");
  ASSERT_EQ(Shell(score + "--variants t.csv --skip-invalid"), 0);
  EXPECT_THAT(Read("stdout"), ContainsRegex("I44A,-1.9673.*F4A,\n"));
  Write("t.csv", "mutant\nI44A\n");
  EXPECT_EQ(Shell(score + "--variants t.csv"), 2);
  EXPECT_THAT(Read("stderr"),
              AllOf(HasSubstr("--id '"), HasSubstr("--id-column")));
}

TEST_F(TaskCommandsTest, ContactsMakeATableOfPairs) {
  ASSERT_EQ(Shell("esmark contacts two.fasta $M -o c.csv && cut -d, -f1-5 "
                  "c.csv | sed -n '1,2p;$p;$='"),
            0);
  EXPECT_THAT(Read("stdout"),
              testing::EndsWith(
                  "id,i,residue_i,j,residue_j\nz/1,1,M,2,K\na,3,I,4,F\n17\n"));
}

TEST_F(TaskCommandsTest, SlipsOnTheCommandLineAreNamed) {
  EXPECT_EQ(Shell("esmark embed two.fasta $M -o new/out.h5"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("there is no folder new"));
  EXPECT_EQ(Shell("esmark embed two.fasta --model other $M -o out.h5"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("--model is given more than once"));
  // The cache is empty, but the name is understood.
  EXPECT_EQ(Shell("esmark embed two.fasta --model esm2_t6_8M_UR50D -o out.h5"),
            3);
  EXPECT_THAT(Read("stderr"), HasSubstr("facebook/esm2_t6_8M_UR50D"));
}

}  // namespace
}  // namespace esmark::internal::cli
