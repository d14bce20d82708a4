#include "engine/checkpoint/file_hash.h"

#include <filesystem>
#include <fstream>
#include <string>

#include "absl/status/status_matchers.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/files/file.h"
#include "base/sha256.h"
#include "base/testing.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

class FileHashTest : public testing::Test {
 protected:
  // Rewrites the file in place, and waits until it is old enough for its hash
  // to be cached.
  void Overwrite(const std::string& contents) {
    std::ofstream(path_) << contents;
    absl::SleepFor(absl::Milliseconds(70));
  }

  std::string Hash() {
    return HashFileWithCache(*Must(MappedFile::Open(path_)), cache_);
  }

  const TempFolder folder_ = Must(TempFolder::Create());
  const std::filesystem::path path_ = folder_.path() / "weights";
  const std::filesystem::path cache_ = folder_.path() / "cache";
};

TEST_F(FileHashTest, ARememberedFileIsNotReadAgain) {
  Overwrite("one");
  const auto file = Must(MappedFile::Open(path_));
  EXPECT_EQ(HashFileWithCache(*file, cache_), Sha256("one"));
  // The mapping now shows the new bytes, but still has the file's old version.
  Overwrite("two");
  ASSERT_EQ(HashFile(*file), Sha256("two"));
  EXPECT_EQ(HashFileWithCache(*file, cache_), Sha256("one"));
}

TEST_F(FileHashTest, AnEditThatRestoresTheSizeAndTimeIsSeen) {
  Overwrite("one");
  const auto modified = std::filesystem::last_write_time(path_);
  EXPECT_EQ(Hash(), Sha256("one"));
  Overwrite("two");
  std::filesystem::last_write_time(path_, modified);
  EXPECT_EQ(Hash(), Sha256("two"));
}

TEST_F(FileHashTest, EditsInQuickSuccessionAreSeen) {
  for (char digit = '0'; digit <= '9'; ++digit) {
    std::ofstream(path_) << digit;
    EXPECT_EQ(Hash(), Sha256(std::string(1, digit)));
  }
}

TEST_F(FileHashTest, ADamagedOrUnwritableCacheIsHarmless) {
  Overwrite("one");
  Hash();
  const std::filesystem::path entry =
      *std::filesystem::directory_iterator(cache_);
  const std::string sound = Must(ReadFile(entry));
  for (const std::string& damaged :
       {std::string(), "x" + sound.substr(1), sound.substr(0, 70)}) {
    ABSL_ASSERT_OK(WriteFileAtomically(entry, damaged));
    EXPECT_EQ(Hash(), Sha256("one"));
  }
  std::filesystem::remove_all(cache_);
  std::ofstream(cache_) << "not a folder";
  EXPECT_EQ(Hash(), Sha256("one"));
}

}  // namespace
}  // namespace esmark::internal
