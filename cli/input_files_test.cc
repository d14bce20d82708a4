// Files as other tools write them. Scores are those of transformers with 8M.

#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string FromHex(std::string_view hex) {
  std::string bytes;
  EXPECT_TRUE(absl::HexStringToBytes(hex, &bytes));
  return bytes;
}

class InputFilesTest : public CliTest {
 protected:
  InputFilesTest() {
    Write(
        "ubiquitin.fasta",
        ">ubiquitin\nMQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSD"
        "YNIQKESTLHLVLRLRGG\n");
  }

  int EmbedText(const std::string& fasta, const std::string& flags = "") {
    Write("in.fasta", fasta);
    return Shell("esmark embed in.fasta $M -o out.safetensors " + flags);
  }

  int ScoreTable(const std::string& table, const std::string& flags = "") {
    Write("t.csv", table);
    return Shell(
        "esmark score ubiquitin.fasta $M --variants t.csv -o out.csv " + flags);
  }
};

TEST_F(InputFilesTest, WhatIsNoProteinIsRefusedWithItsCause) {
  for (const auto& [text, cause] :
       {std::pair("Sequence unavailable", "words in place of"),
        {"NONE", "words in place of"},
        {"No translation", "words in place of"},
        {"N/A", "words in place of"},
        {"ACE MET LYS THR", "three-letter"},
        {"MET LYS THR", "three-letter"},
        {"Met\nLys\nThr", "three-letter"},
        {"Met-Lys-Thr", "three-letter"},
        {"MdEvVpQpLvRvVsQvYd", "SaProt"},
        {"MSDEK.DTDG.", "If it is a stop"},
        {"MSDEK...", "If it is a stop"},
        {"MQIF:MTYK", "two chains"}}) {
    EXPECT_EQ(EmbedText(absl::StrCat(">a\n", text, "\n")), 2) << text;
    EXPECT_THAT(Read("stderr"), HasSubstr(cause));
  }
}

TEST_F(InputFilesTest, WhatMayBeNoProteinGetsAWarning) {
  for (const auto& [text, kind] :
       {std::pair(
            "MKLLALAVLLAASVSAQDTPEKVNEYIRKLG\nSSSSSSSSSSSSSSSSOOOOOOOOOOOOOOO",
            "labels"),
        {"DVVVVVVCVVVVDDDDPPDDPVNVLVVLVVLLVCLVVVDDDPDVVSVVVSVVSPD", "3Di"},
        {"METLYSTHR", "three-letter"},
        {"NA", "missing value"}}) {
    EXPECT_EQ(EmbedText(absl::StrCat(">a\n", text, "\n"), "--quiet"), 0)
        << text;
    EXPECT_THAT(Read("stderr"), AllOf(HasSubstr("warning"), HasSubstr(kind)));
    EXPECT_EQ(Read("stdout"), "");
  }
}

TEST_F(InputFilesTest, AFinalDotIsAStop) {
  ASSERT_EQ(EmbedText(">a\nMSDEK\n"), 0);
  const std::string clean = Read("out.safetensors");
  ASSERT_EQ(EmbedText(">a\nMSDEK.\n"), 0);
  EXPECT_TRUE(Read("out.safetensors") == clean);
}

TEST_F(InputFilesTest, TheAdviceOnRepeatedIdsKeepsEveryRecord) {
  for (const auto& [fasta, flag] :
       {std::pair(">T=0.2, sample=1\nMK\n>T=0.2, sample=2\nMR\n",
                  "--ids header"),
        {">design\nMK\n>design\nMR\n", "--ids number"}}) {
    EXPECT_EQ(EmbedText(fasta), 2);
    EXPECT_THAT(Read("stderr"),
                AllOf(HasSubstr(flag), Not(HasSubstr("--skip-invalid"))));
    EXPECT_EQ(EmbedText(fasta, flag), 0);
    EXPECT_THAT(Read("stdout"), HasSubstr("2 records"));
  }
}

TEST_F(InputFilesTest, SeveralBadRecordsAreCounted) {
  EXPECT_EQ(EmbedText(">a\nJ\n>b\nJ\n>ok\nM\n>c\nJ\n>d\nJ\n"), 2);
  EXPECT_THAT(Read("stderr"),
              AllOf(HasSubstr("record c"), Not(HasSubstr("record d")),
                    HasSubstr("4 such records")));
}

TEST_F(InputFilesTest, AnEmptyFileGivesAnEmptyOutputOnlyOnRequest) {
  EXPECT_EQ(EmbedText(""), 2);
  EXPECT_EQ(EmbedText("", "--skip-invalid"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("has no record"));
  EXPECT_THAT(Read("out.safetensors"), HasSubstr(R"("records":"0")"));
}

// Each holds ">a\nMK\n".
TEST_F(InputFilesTest, CompressedInputIsReadWholeOrRefused) {
  ASSERT_EQ(EmbedText(">a\nMK\n"), 0);
  const std::string clean = Read("out.safetensors");
  for (const char* hex :
       {"1f8b0800000000000203b34be4f2f5e60200a41847cf06000000",
        "425a6839314159265359795f6c640000014d0000100001000a200020002183419a0a52"
        "1c5dc914e14241e57db190",
        "fd377a585a000004e6d6b4460200210116000000742fe5a30100053e610a4d4b0a0000"
        "00aca4f536defe3da800011e06c12fa41d1fb6f37d010000000004595a",
        "28b52ffd04583100003e610a4d4b0a24374bdd"}) {
    const std::string packed = FromHex(hex);
    ASSERT_EQ(EmbedText(packed), 0) << hex << Read("stderr");
    EXPECT_TRUE(Read("out.safetensors") == clean) << hex;
    EXPECT_EQ(EmbedText(packed + ">b\nMR\n"), 2) << hex;
    EXPECT_EQ(EmbedText(packed.substr(0, packed.size() - 2)), 2) << hex;
  }
}

TEST_F(InputFilesTest, BgzipMustEndInItsMarker) {
  const std::string block = FromHex(
      "1f8b08040000000000ff0600424302002100b34be4f2f5e60200a41847cf06000000");
  const std::string marker =
      FromHex("1f8b08040000000000ff0600424302001b0003000000000000000000");
  EXPECT_EQ(EmbedText(block + marker), 0);
  EXPECT_EQ(EmbedText(block), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("end marker"));
}

TEST_F(InputFilesTest, WhatIsNoTextIsNamed) {
  EXPECT_EQ(ScoreTable("PK\x03\x04 and so on"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("t.csv: it is a zip archive"));
  Write("map.json", std::string("\xff\xfe{\0}\0", 6));
  EXPECT_EQ(EmbedText(">a\nMK\n", "--device-map map.json"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("UTF-16"));
}

TEST_F(InputFilesTest, MaveDbTablesAreReadAsTheyAre) {
  Write("t.csv",
        "hgvs_nt,hgvs_pro\nNA,p.Ile44Ala\nNA,p.[Leu8Ala;Val70Ala]\nNA,p.Thr9=\n"
        "NA,p.=\nNA,p.K63R\nNA,p.Gln40Ter\n");
  ASSERT_EQ(Shell("gzip t.csv && esmark score ubiquitin.fasta $M --variants "
                  "t.csv.gz -o out.csv"),
            0);
  EXPECT_THAT(Read("out.csv"),
              ContainsRegex("Ala,-1.9673.*\",-1.9717.*Thr9=,0.000000.*p.=,0."
                            "000000.*K63R,-1.3258.*Ter,\n"));
  EXPECT_THAT(Read("stdout"), HasSubstr("esm2_8m"));
}

TEST_F(InputFilesTest, XIsAStop) {
  EXPECT_EQ(ScoreTable("mutant\nI44A\nQ2X\n"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("a stop"));
  EXPECT_EQ(ScoreTable("mutant\nI44A\nQ2X\n", "--skip-invalid"), 0);
  EXPECT_THAT(Read("out.csv"), testing::EndsWith("Q2X,\n"));
}

TEST_F(InputFilesTest, TheColumnThatHoldsVariantsIsTaken) {
  ASSERT_EQ(ScoreTable("variant,site,mutation\nWT,0,WT\nI44A,44,A\n"), 0);
  EXPECT_THAT(Read("out.csv"), HasSubstr("I44A,44,A,-1.9673"));
}

TEST_F(InputFilesTest, NoRowVanishesWithoutAWord) {
  ASSERT_EQ(ScoreTable("mutant\tnote\nQ2A\t\"\nI3A\t\"\nF4A\tx\n"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("ditto marks"));
  ASSERT_EQ(ScoreTable("mutant,x\nwhat,0\nQ2A,1\nmutant,x\nI3A,3\n",
                       "--skip-invalid"),
            0);
  EXPECT_THAT(
      Read("out.csv"),
      ContainsRegex("what,0,\nQ2A,1,-?[0-9].*\nmutant,x,\nI3A,3,-?[0-9]"));
  ASSERT_EQ(ScoreTable("name,x\nQ2A,1\nmutant,x\nI3A,3\n"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("variants in them are not scored"));
}

TEST_F(InputFilesTest, ThousandsAreAmbiguousUntilTheAdviceIsTaken) {
  EXPECT_EQ(ScoreTable("mutant;x\nQ2A;1.200\nI3A;950\n", "--measured x"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("ambiguous"));
  EXPECT_EQ(ScoreTable("mutant;x\nQ2A;1.200\nI3A;950.0\n", "--measured x"), 0);
  EXPECT_EQ(ScoreTable("mutant,x\nQ2A,85.125\nI3A,100\n", "--measured x"), 0);
}

TEST_F(InputFilesTest, AnOffsetIsSuggestedOnlyIfNoOtherFits) {
  EXPECT_EQ(ScoreTable("mutant\nK100R\n"), 2);
  EXPECT_THAT(Read("stderr"),
              AllOf(HasSubstr("several offsets"), Not(HasSubstr("--offset"))));
  EXPECT_EQ(ScoreTable("mutant\np.Tyr159Ala\n"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("--offset 101 would fit"));
}

TEST_F(InputFilesTest, ATruncationAndAnEscapedCellAreSpokenOf) {
  ASSERT_EQ(ScoreTable("note,mutated_sequence\n=1+1,MQIFVKTLTGKTITLEVEP\n",
                       "--method pseudo-likelihood"),
            0);
  EXPECT_THAT(Read("stderr"),
              AllOf(HasSubstr("much shorter"), HasSubstr("apostrophe")));
}

}  // namespace
}  // namespace esmark::internal::cli
