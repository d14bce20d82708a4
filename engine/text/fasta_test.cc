#include "engine/text/fasta.h"

#include <array>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "engine/text/protein.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "zlib.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;
using ::testing::StartsWith;

class FastaTest : public testing::Test {
 protected:
  // Returns "id=RESIDUES" for each valid record, and the place and the error
  // for each other one.
  absl::StatusOr<std::vector<std::string>> ReadBack() {
    std::vector<std::string> records;
    ABSL_RETURN_IF_ERROR(ReadFasta(path_, [&](FastaRecord& record) {
      if (!record.protein.ok()) {
        records.push_back(absl::StrCat(record.Place(), ": ",
                                       record.protein.status().message()));
        return absl::OkStatus();
      }
      records.push_back(record.id + "=");
      for (int token = 1; token <= ResidueCount(*record.protein); ++token)
        records.back() += kVocabulary[(*record.protein)[token]];
      return absl::OkStatus();
    }));
    return records;
  }

  absl::StatusOr<std::vector<std::string>> Read(std::string_view text) {
    std::ofstream(path_, std::ios::binary) << text;
    return ReadBack();
  }

  const TempFolder folder_ = Must(TempFolder::Create());
  const std::filesystem::path path_ = folder_.path() / "in";
};

TEST_F(FastaTest, AnyWayOfSavingGivesTheCleanFile) {
  std::mt19937 random(1);
  const auto sometimes = [&](const char* text) {
    return random() % 6 == 0 ? text : "";
  };
  for (int trial = 0; trial < 300; ++trial) {
    const char* end = std::array{"\n", "\r\n", "\r"}[trial % 3];
    std::string text = absl::StrCat(sometimes("\ufeff"), sometimes(end));
    std::vector<std::string> clean;
    for (int record = 0; record < 3; ++record) {
      absl::StrAppend(&text, record > 0 ? end : "", ">", sometimes(" "), "sp|",
                      record, sometimes("\tMore words"), end);
      clean.push_back(absl::StrCat("sp|", record, "="));
      for (size_t left = 1 + random() % 30; left > 0; --left) {
        const char letter = kResidues[random() % kResidues.size()];
        clean.back() += letter;
        text += random() % 2 == 0 ? letter : absl::ascii_tolower(letter);
        absl::StrAppend(&text, sometimes(" "), sometimes(end), sometimes(end));
      }
      text += sometimes("*");
    }
    ASSERT_EQ(Must(Read(text)), clean) << text;
  }
}

TEST_F(FastaTest, ALineEndMayStraddleTwoReads) {
  for (int length = 65'528; length < 65'536; ++length) {
    EXPECT_THAT(
        Must(Read(">a\r\n" + std::string(length, 'A') + "\r\n>b\r\nJ")),
        ElementsAre(SizeIs(length + 2), StartsWith("line 4, record b")));
  }
}

TEST_F(FastaTest, AMaskIsOneResidue) {
  EXPECT_THAT(Must(Read(">a\nKA<mask>ISQ")), ElementsAre("a=KA<mask>ISQ"));
  EXPECT_THAT(Must(ReadProtein("KA<mask>ISQ")),
              ElementsAre(0, 15, 5, 32, 12, 8, 16, 2));
}

TEST_F(FastaTest, NamesTheLineAndTheCauseAndGoesOn) {
  EXPECT_THAT(
      Must(Read(">j\nMK\nMJK\n>stop\nMK*\nT\n>empty\n>gap\nM-K\n>\nMK\n>"
                "good\nmehqll")),
      ElementsAre(
          StartsWith("line 3, record j: unknown letter 'J' at residue 4"),
          StartsWith("line 5, record stop: a stop, *, is inside"),
          StartsWith("line 7, record empty: it is empty"),
          StartsWith("line 9, record gap: an alignment gap"),
          StartsWith("line 10: the header is empty"), "good=MEHQLL"));
}

TEST_F(FastaTest, RefusesOtherFiles) {
  EXPECT_THAT(Read("\nid,sequence\n"), IsBadInput("line 2: this is not FASTA"));
  EXPECT_THAT(Read(std::string_view("\xff\xfe>\0a\0", 6)), IsBadInput("UTF-8"));
  EXPECT_THAT(Read("\n"), IsBadInput("empty"));
}

TEST_F(FastaTest, ReadsGzipUnlessItIsCutShort) {
  gzFile file = gzopen(path_.c_str(), "wb");
  gzputs(file, ">a\nMKTAYIAKQR\n");
  gzclose(file);
  EXPECT_THAT(Must(ReadBack()), ElementsAre("a=MKTAYIAKQR"));
  std::filesystem::resize_file(path_, std::filesystem::file_size(path_) - 12);
  EXPECT_THAT(ReadBack(), IsBadInput("cut short"));
}

TEST(ProteinTest, TellsDnaFromLinkers) {
  EXPECT_TRUE(LooksLikeDna(Must(ReadProtein("atgagtattcaacatttc"))));
  EXPECT_FALSE(LooksLikeDna(Must(ReadProtein("GGGGTGGGGTGGGGT"))));
  EXPECT_FALSE(LooksLikeDna(Must(ReadProtein("MSIQHFRVALIPFFAAFC"))));
}

}  // namespace
}  // namespace esmark::internal
