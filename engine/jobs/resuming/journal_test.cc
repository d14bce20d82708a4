#include "engine/jobs/resuming/journal.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/file.h"
#include "base/testing.h"
#include "engine/jobs/resuming/shards.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::jobs {
namespace {

class JournalTest : public testing::Test {
 protected:
  static constexpr std::array<std::string_view, 3> kEntries = {"one", "three",
                                                               "eleven"};
  static constexpr std::array<int64_t, 3> kSizes = {3, 5, 6};

  // Finishes the job, and returns how many entries were there before.
  int64_t Finish() {
    Journal journal = Must(Journal::Open(path_));
    EXPECT_TRUE(journal.Resume({{"pool", "mean"}}, kSizes).ok());
    const int64_t found = journal.finished();
    for (int64_t i = found; i < 3; ++i)
      EXPECT_TRUE(journal.Add({kEntries[i]}).ok());
    for (int i = 0; i < 3; ++i) EXPECT_EQ(Must(journal.Read(i)), kEntries[i]);
    return found;
  }

  const TempFolder folder_ = Must(TempFolder::Create());
  const std::filesystem::path path_ = folder_.path() / "journal";
};

TEST_F(JournalTest, ResumesAfterATruncationOrABitFlipAnywhere) {
  ASSERT_EQ(Finish(), 0);
  ASSERT_EQ(Finish(), 3);
  const std::string whole = Must(ReadFile(path_));
  const size_t header = whole.find('\n') + 1;
  for (size_t at = 0; at < whole.size(); ++at) {
    const int intact = (at >= header + 7 ? 1 : 0) + (at >= header + 16 ? 1 : 0);
    std::filesystem::resize_file(path_, at);
    ASSERT_EQ(Finish(), intact) << at;
    if (at < header) continue;
    std::string flipped = whole;
    flipped[at] ^= 1;
    std::ofstream(path_, std::ios::binary) << flipped;
    ASSERT_EQ(Finish(), intact) << at;
    ASSERT_EQ(Must(ReadFile(path_)), whole);
  }
}

TEST_F(JournalTest, LeavesAnotherJobsWorkAlone) {
  Finish();
  EXPECT_THAT(Must(Journal::Open(path_)).Resume({{"pool", "max"}}, kSizes),
              IsBadInput("pool changed from mean to max"));
  EXPECT_EQ(Finish(), 3);
}

TEST_F(JournalTest, RefusesASecondWriter) {
  const Journal first = Must(Journal::Open(path_));
  EXPECT_THAT(Journal::Open(path_).status(), IsBadInput("another process"));
  EXPECT_TRUE(std::filesystem::exists(path_));
}

TEST(ShardsTest, DifferByAtMostTheLargestPiece) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<int64_t> work(1 + random() % 60);
    for (int64_t& piece : work) piece = int64_t{1} << (random() % 10);
    std::vector<int64_t> loads(1 + random() % 9);
    const std::vector<int> numbers = AssignShards(work, std::ssize(loads));
    for (size_t i = 0; i < work.size(); ++i)
      loads.at(numbers[i] - 1) += work[i];
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads),
              std::ranges::max(work));
  }
  for (const char* bad : {"0/4", "5/4", "1", "1/2/3", "a/b"})
    EXPECT_THAT(Shard::Parse(bad).status(), IsBadInput("1/N to N/N"));
}

}  // namespace
}  // namespace esmark::internal::jobs
