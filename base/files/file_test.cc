#include "base/files/file.h"

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "base/files/mapped_file.h"
#include "base/sha256.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::absl_testing::IsOkAndHolds;

TEST(FileTest, ReplacesAFileAndLeavesNoDraft) {
  const TempFolder folder = Must(TempFolder::Create());
  ABSL_ASSERT_OK(WriteFileAtomically(folder.path() / "a", "a longer text"));
  ABSL_ASSERT_OK(WriteFileAtomically(folder.path() / "a", "abc"));
  EXPECT_THAT(ReadFile(folder.path() / "a"), IsOkAndHolds("abc"));
  EXPECT_EQ(
      std::ranges::distance(std::filesystem::directory_iterator(folder.path())),
      1);
  // The test vector of FIPS 180-2.
  EXPECT_EQ(Sha256(Must(ReadFile(folder.path() / "a"))),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(FileTest, FilesThatBelongTogetherAreAllReplacedOrNone) {
  const TempFolder folder = Must(TempFolder::Create());
  const std::filesystem::path a = folder.path() / "a";
  ABSL_ASSERT_OK(WriteFilesTogether({{a, "old"}, {folder.path() / "b", "b"}}));
  EXPECT_THAT(ReadFile(folder.path() / "b"), IsOkAndHolds("b"));
  EXPECT_THAT(WriteFilesTogether({{a, "new"}, {folder.path() / "no/c", ""}}),
              FailsWith(absl::StatusCode::kInternal, "no/c"));
  EXPECT_THAT(ReadFile(a), IsOkAndHolds("old"));
  EXPECT_EQ(
      std::ranges::distance(std::filesystem::directory_iterator(folder.path())),
      2);
}

TEST(FileTest, NamesWhatItCannotRead) {
  EXPECT_THAT(ReadFile("/no/such"), IsBadInput("/no/such"));
  EXPECT_THAT(ReadFile("/"), IsBadInput("cannot read /"));
  EXPECT_THAT(ReadFile("/dev/zero", 1000), IsBadInput("limit of 1000"));
  EXPECT_THAT(MappedFile::Open("/dev/zero"), IsBadInput("not a regular file"));
}

TEST(FileTest, FailingToWriteIsNotBadInput) {
  EXPECT_THAT(WriteFileAtomically("/dev/null/a", ""),
              FailsWith(absl::StatusCode::kInternal, "/dev/null/a"));
}

TEST(TempFolderTest, RemovesItsContents) {
  std::filesystem::path path;
  {
    const TempFolder folder = Must(TempFolder::Create());
    path = folder.path();
    ABSL_ASSERT_OK(CreateFolder(path / "a/b"));
  }
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace

}  // namespace esmark::internal
