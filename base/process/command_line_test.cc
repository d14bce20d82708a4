#include "base/process/command_line.h"

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;

TEST(SplitCommandLineTest, FollowsShellQuotingAndExpandsNothing) {
  EXPECT_THAT(Must(SplitCommandLine(R"( a\ b 'c "d' "e\"\n" '' $HOME;*)")),
              ElementsAre("a b", "c \"d", "e\"\\n", "", "$HOME;*"));
  EXPECT_THAT(SplitCommandLine("a 'b"), IsBadInput("unclosed quote"));
}

TEST(SplitCommandLineTest, UndoesQuotingOfAnyWords) {
  std::mt19937 random(1);
  constexpr std::string_view kAlphabet = "a \t'\"\\$";
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<std::string> words(random() % 4);
    std::string line;
    for (std::string& word : words) {
      while (random() % 5 != 0) word += kAlphabet[random() % kAlphabet.size()];
      absl::StrAppend(&line, " '", absl::StrReplaceAll(word, {{"'", "'\\''"}}),
                      "'");
    }
    EXPECT_EQ(Must(SplitCommandLine(line)), words) << line;
  }
}

}  // namespace
}  // namespace esmark::internal
