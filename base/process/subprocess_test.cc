#include "base/process/subprocess.h"

#include <csignal>
#include <cstdlib>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::absl::StatusCode;
using ::absl_testing::IsOkAndHolds;

constexpr absl::Duration kPatience = absl::Seconds(30);

std::unique_ptr<Subprocess> Shell(const std::string& script) {
  return Must(Subprocess::Start({"/bin/sh", "-c", script}));
}

TEST(SubprocessTest, ExchangesLinesLongerThanAPipe) {
  const auto child = Shell("cat");
  const std::string line(1 << 20, 'x');
  EXPECT_EQ(Must(child->Exchange(line, kPatience)), line);
  EXPECT_THAT(child->Exchange("again", kPatience), IsOkAndHolds("again"));
}

TEST(SubprocessTest, AddedVariablesReplaceInheritedOnes) {
  setenv("COLOUR", "red", 1);
  const auto child = Must(Subprocess::Start(
      {"/bin/sh", "-c", "read x; echo $COLOUR"}, {}, {"COLOUR=blue"}));
  EXPECT_THAT(child->Exchange("", kPatience), IsOkAndHolds("blue"));
}

TEST(SubprocessTest, SaysHowTheChildDied) {
  EXPECT_THAT(Shell("exit 7")->Exchange("", kPatience),
              FailsWith(StatusCode::kAborted, "code 7"));
  EXPECT_THAT(Shell("sleep 100 & kill -SEGV $$")->Exchange("", kPatience),
              FailsWith(StatusCode::kAborted, "signal 11"));
  EXPECT_THAT(Subprocess::Start({"/no/such"}), IsBadInput("/no/such"));
}

TEST(SubprocessTest, TimesOutEvenIfTheChildNeverReads) {
  EXPECT_THAT(
      Shell("sleep 100")
          ->Exchange(std::string(1 << 20, 'x'), absl::Milliseconds(200)),
      FailsWith(StatusCode::kDeadlineExceeded, "200ms"));
}

TEST(SubprocessTest, ASuspendedChildDoesNotRun) {
  const auto child = Shell("cat");
  ABSL_ASSERT_OK(child->Exchange("", kPatience));
  child->Suspend();
  EXPECT_THAT(child->Exchange("", absl::Milliseconds(200)),
              FailsWith(StatusCode::kDeadlineExceeded, ""));
}

TEST(SubprocessTest, LeavesNoDescendant) {
  for (const std::string launcher : {"", "setsid"}) {
    auto child = Shell(
        absl::StrCat("read x; ", launcher,
                     " sh -c 'echo $$; exec sleep 100' & cat >/dev/null"));
    const pid_t grandchild = std::stoi(Must(child->Exchange("", kPatience)));
    ASSERT_EQ(kill(grandchild, 0), 0);
    child.reset();
    EXPECT_EQ(kill(grandchild, 0), -1) << launcher;
  }
}

}  // namespace

}  // namespace esmark::internal
