#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/testing.h"
#include "engine/testing/tiny_model.h"
#include "engine/text/tokenizer.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
using ::testing::Not;

class ProteinsTest : public CliTest {
 protected:
  void WriteProteins(const std::string& name, int count, int residues) {
    std::mt19937 random(1);
    std::string text;
    for (int i = 0; i < count; ++i) {
      absl::StrAppend(&text, ">p", i, "\n");
      for (int j = 0; j < residues; ++j)
        text += kResidues[random() % kResidues.size()];
      text += '\n';
    }
    Write(name, text);
  }

  const TinyModel model_;
  const std::string tiny_ = " --model " + model_.Save();
};

TEST_F(ProteinsTest, KilledAtRandomMomentsAJobGivesTheSameFile) {
  WriteProteins("in.fasta", 600, 50);
  ASSERT_EQ(Shell("esmark embed in.fasta $M -o whole.h5"), 0);
  std::mt19937 random(1);
  // Each try is killed once it has added that many bytes to the journal.
  for (int kills = 0; kills < 4; ++kills) {
    ASSERT_EQ(Shell(absl::StrCat(
                  "size() { cat out.h5.journal 2>/dev/null | wc -c; }; "
                  "goal=$(($(size) + ",
                  1 + random() % 100'000,
                  ")); "
                  "esmark embed in.fasta $M --threads 2 -o out.h5 & "
                  "while [ $(size) -lt $goal ] && [ ! -e out.h5 ] && kill -0 "
                  "$!; do sleep 0.01; done; "
                  "kill -KILL $!; wait $!")),
              137);
    ASSERT_FALSE(Exists("out.h5"));
  }
  EXPECT_EQ(Shell("esmark embed in.fasta $M -o out.h5 --pool max"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("pool changed from mean to max"));
  EXPECT_EQ(Shell("sed 2s/^/A/ in.fasta | esmark embed - $M -o out.h5"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("the input changed"));
  EXPECT_EQ(Shell("esmark embed in.fasta -o out.h5" + tiny_), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("model changed"));
  EXPECT_EQ(Shell("esmark embed in.fasta $M -o out.h5 $SIM --device sim"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("device changed from cpu to sim"));

  ASSERT_EQ(Shell("gzip <in.fasta | esmark embed - $M -o out.h5"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("resuming"));
  EXPECT_TRUE(Read("out.h5") == Read("whole.h5"));
  EXPECT_EQ(Shell("echo out.*"), 0);
  EXPECT_EQ(Read("stdout"), "out.h5\n");
}

TEST_F(ProteinsTest, AFullDiskOnlyInterrupts) {
  WriteProteins("in.fasta", 2000, 20);
  for (const std::string format : {".safetensors", ".h5"}) {
    const std::string embed = "esmark embed in.fasta" + tiny_ + " -o ";
    ASSERT_EQ(Shell(absl::StrCat(embed, "whole", format)), 0);
    // The limits are in blocks of 512 bytes. The journal exceeds the first, and
    // the output exceeds the second.
    for (const int limit : {200, 700}) {
      EXPECT_EQ(
          Shell(absl::StrCat("ulimit -f ", limit, "; ", embed, "out", format)),
          4);
      EXPECT_THAT(Read("stderr"),
                  AllOf(HasSubstr("will resume"), HasSubstr("File too large")));
      EXPECT_FALSE(Exists("out" + format) || Exists("out" + format + ".draft"));
    }
    ASSERT_EQ(Shell(absl::StrCat(embed, "out", format)), 0);
    EXPECT_THAT(Read("stderr"), HasSubstr("2000 of 2000"));
    EXPECT_TRUE(Read("out" + format) == Read("whole" + format));
  }
}

// In one batch, their attention maps alone would take 24 GB.
TEST_F(ProteinsTest, AThousandLongProteinsFitUnderAMemoryCap) {
  WriteProteins("in.fasta", 1000, 1000);
  EXPECT_EQ(Shell(CapMemory(1) + "esmark embed in.fasta --threads 2 -o out.h5" +
                  tiny_),
            0)
      << Read("stderr");
  EXPECT_THAT(Read("stdout"), HasSubstr("1000 records (1000 distinct)"));
}

// One protein's attention maps would take 480 MB.
TEST_F(ProteinsTest, ContactsOfLongProteinsFitUnderAMemoryCap) {
  WriteProteins("in.fasta", 3, 1000);
  ASSERT_EQ(Shell(CapMemory(1) +
                  "esmark contacts in.fasta $M --threads 2 -o out.safetensors"),
            0)
      << Read("stderr");
  EXPECT_THAT(Read("out.safetensors").substr(0, 2000),
              HasSubstr("[1000,1000]"));
}

TEST_F(ProteinsTest, NoRecordIsLostWithoutAWord) {
  Write("a.fasta", ">a\nMKT");
  Write("b.fasta", ">b\nAYI\n>c\nK\n");
  const std::string embed =
      " | esmark embed - --skip-invalid -o out.h5" + tiny_;
  EXPECT_EQ(Shell("{ gzip <a.fasta; cat b.fasta; }" + embed), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("followed by something else"));
  EXPECT_EQ(
      Shell("{ gzip <b.fasta; gzip <a.fasta; head -c 9 /dev/zero; }" + embed),
      0);
  EXPECT_THAT(Read("stdout"), HasSubstr("3 records"));
  EXPECT_EQ(Shell("cat a.fasta b.fasta" + embed), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("\">b\" lacks a line break"));
}

TEST_F(ProteinsTest, AnOutputSparesTheInputsAndTheWeights) {
  Write("out.h5.spool", ">a\nMKT");
  EXPECT_EQ(Shell("esmark embed out.h5.spool -o out.h5" + tiny_), 2);
  EXPECT_EQ(
      Shell(absl::StrCat(
          "cp -r ", model_.Save(),
          " m; esmark embed out.h5.spool --model m -o m/model.safetensors")),
      2);
  EXPECT_THAT(Read("stderr"), HasSubstr("would be overwritten"));
  EXPECT_EQ(Read("out.h5.spool"), ">a\nMKT");
}

TEST_F(ProteinsTest, Hdf5NeedsNeitherItsOwnLocksNorAHighLimitOnFiles) {
  WriteProteins("in.fasta", 12, 5);
  EXPECT_EQ(
      Shell("export HDF5_USE_FILE_LOCKING=TRUE; for i in $(seq 8); do "
            "esmark embed in.fasta --shard $i/8 -o $i.h5" +
            tiny_ +
            "; done; (ulimit -S -n 10; exec esmark merge ?.h5 -o all.h5)"),
      0)
      << Read("stderr");
  EXPECT_THAT(Read("stdout"), HasSubstr("12 records from 8 shards"));
}

TEST_F(ProteinsTest, ScoreTakesNoWordForAPeptide) {
  Write("wt.fasta", ">wt\nMKTAYIAKQR\n");
  Write("t.csv", "mutated_sequence,consequence\nWild type,K2R\nnone,K2R\n");
  ASSERT_EQ(Shell("esmark score wt.fasta $M --variants t.csv --method "
                  "pseudo-likelihood --skip-invalid -o out.tsv"),
            0);
  EXPECT_THAT(Read("out.tsv"),
              HasSubstr("Wild type\tK2R\t0.000000\nnone\tK2R\t\n"));
  // A column's name alone does not make it a column of sequences. A replicate
  // is drawn only once.
  ASSERT_EQ(
      Shell("esmark score wt.fasta $M --variants t.csv --column "
            "consequence -o map.html && grep -o 'cells&quot;:[^&]*' map.html"),
      0);
  EXPECT_THAT(Read("stdout"),
              testing::ContainsRegex(R"(:\[\[1,0,[-0-9.]+\]\],)"));
}

TEST_F(ProteinsTest, AShardDoesNotReplaceItsSibling) {
  WriteProteins("in.fasta", 4, 5);
  const std::string embed = "esmark embed in.fasta -o part.h5" + tiny_;
  ASSERT_EQ(Shell(embed + " --shard 1/2"), 0);
  EXPECT_EQ(Shell(embed + " --shard 2/2"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("holds shard 1/2"));
  EXPECT_EQ(Shell(embed + " --shard 1/2"), 0);
}

TEST_F(ProteinsTest, WhatOnlyLooksLikeAProteinIsNamed) {
  Write("in.fasta",
        ">a\nMetGlnIle\n>P1;CRAB\nalpha\nMKT*\n>sp|P1|B\nMKTAYIAKQR\n");
  ASSERT_EQ(Shell("esmark embed in.fasta --skip-invalid -o out.h5" + tiny_), 0);
  EXPECT_THAT(Read("stderr"),
              AllOf(HasSubstr("three-letter"), HasSubstr("PIR")));

  Write("t.csv", "mutated_sequence\nMRTAYIAKQR\nparent\n");
  const std::string score =
      "esmark score in.fasta $M --variants t.csv --method pseudo-likelihood ";
  EXPECT_EQ(Shell(score + "--id P1 -o -"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("--id 'sp|P1|B'"));
  EXPECT_EQ(Shell(score + "--id 'sp|P1|B' -o other.fasta"), 2);
  EXPECT_EQ(Shell(score + "--id 'sp|P1|B' -o -"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("1 sequence(s), the first on line 3"));
}

TEST_F(ProteinsTest, ScoreWritesTheTableAgain) {
  Write("wt.fasta", ">wt\nMKTAYIAKQR\n");
  Write("t.csv",
        "Assay "
        "7\r\nnote;Mutant;fit\r\n=1+1;K25R;2\r\n\r\n\"a;b\";A27G:Y28F;1\r\n;WT;"
        "3\r\n");
  EXPECT_EQ(Shell("esmark score wt.fasta $M --variants t.csv -o out.csv"), 2);
  EXPECT_THAT(Read("stderr"), AllOf(HasSubstr("t.csv: line 3, row 1: K25R"),
                                    HasSubstr("--offset 24 would fit")));
  EXPECT_FALSE(Exists("out.csv"));

  ASSERT_EQ(Shell("esmark score wt.fasta $M --variants t.csv --offset 24 "
                  "--measured fit -o out.csv"),
            0);
  EXPECT_THAT(
      Read("out.csv"),
      MatchesRegex("note,Mutant,fit,esm_score\n'=1\\+1,K25R,2,-?[0-9.]+\n\"a;"
                   "b\",A27G:Y28F,1,-?[0-9.]+\n,WT,3,0.000000\n"));
  EXPECT_THAT(Read("stdout"),
              ContainsRegex("Spearman [-0-9.]+ with column fit, over 3 of 3"));
}

TEST_F(ProteinsTest, ScoreScansAndDraws) {
  Write("wt.fasta", "></title><b>\nMKTAYIAKQR\n");
  ASSERT_EQ(Shell("esmark score wt.fasta $M -o - | wc -l"), 0);
  EXPECT_EQ(Read("stdout"), "191\n");
  ASSERT_EQ(Shell("esmark score wt.fasta $M -o map.html && esmark contacts "
                  "wt.fasta $M -o contacts.html"),
            0);
  EXPECT_THAT(Read("map.html"),
              AllOf(HasSubstr("MKTAYIAKQR"), HasSubstr("Least preferred"),
                    Not(HasSubstr("<b>"))));
  EXPECT_THAT(Read("contacts.html"),
              AllOf(HasSubstr("10 residues"), Not(HasSubstr("<b>"))));
}

TEST_F(ProteinsTest, ScoreTakesWholeSequences) {
  Write("wt.fasta", ">wt\nMKTAYIAKQR\n");
  Write("t.csv", "mutated_sequence\nMRTAYIAKQR\nMKTAYAKQR\n");
  EXPECT_EQ(Shell("esmark score wt.fasta $M --variants t.csv -o -"), 2);
  EXPECT_THAT(Read("stderr"), ContainsRegex("line 3.*pseudo-likelihood"));
  EXPECT_EQ(Shell("esmark score wt.fasta $M --variants t.csv --method "
                  "pseudo-likelihood -o -"),
            0);
  EXPECT_THAT(Read("stdout"), ContainsRegex("\nMKTAYAKQR,-?[0-9]"));
}

TEST_F(ProteinsTest, ScoreWarnsOfARowThatContradictsItself) {
  Write("wt.fasta", ">wt\nMKTAYIAKQR\n");
  Write("t.csv",
        "mutant,mutated_sequence\nK2R,MRTAYIAKQR\nK2A,NA\nK2E,MRTAYIAKQR\n");
  EXPECT_EQ(Shell("esmark score wt.fasta $M --variants t.csv -o -"), 0);
  EXPECT_THAT(Read("stderr"),
              HasSubstr("1 sequence(s), the first on line 4, are not"));
}

TEST_F(ProteinsTest, ContactsNeedAHeadAndNeverInventOne) {
  Write("in.fasta", ">a\nMKTAY\n");
  EXPECT_EQ(
      Shell("esmark contacts in.fasta --init-missing 1 -o out.h5" + tiny_), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("contact head"));
  EXPECT_FALSE(Exists("out.h5") || Exists("out.h5.journal"));
}

TEST_F(ProteinsTest, SaysThatItChoseTheSmallestModel) {
  Write("in.fasta", ">a\nMKTAY\n");
  EXPECT_EQ(Shell("esmark embed in.fasta -o out.h5"),
            3);  // The cache is empty.
  EXPECT_THAT(Read("stderr"), ContainsRegex("smallest.*esm2-650m"));
  EXPECT_EQ(Shell("esmark embed in.fasta $M -o out.h5"), 0);
  EXPECT_THAT(Read("stderr"), IsEmpty());
}

// The scores are transformers', by ProteinGym's recipe.
TEST_F(ProteinsTest, TheLibrarysExampleRuns) {
  ASSERT_EQ(Shell("$ROOT/examples/library/tasks $ROOT/../esm2_8m"), 0);
  EXPECT_THAT(Read("stdout"),
              AllOf(HasSubstr("320 values"), HasSubstr("H24C scores -1.516"),
                    HasSubstr("H24E scores 2.735")));
}

}  // namespace
}  // namespace esmark::internal::cli
