#include "conformance/waivers.h"

#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "absl/types/span.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::conformance {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;

constexpr std::string_view kClean =
    "[[waiver]]\nid = \"a/b\"\nreason = \"Known.\"\nexpires = 2027-06-30\n";

absl::StatusOr<std::vector<Waiver>> ParseWith(std::string_view from,
                                              std::string_view to) {
  return ParseWaivers(absl::StrReplaceAll(kClean, {{from, to}}));
}

TEST(WaiversTest, ReadsAFileAsPeopleTypeIt) {
  const std::map<std::string_view, std::string_view> variations = {
      {"\n", "\r\n\r\n"},
      {"[[waiver]]", "\ufeff# Ours\n[[Waiver]]"},
      {"id =", "ID\t="},
      {"2027-06-30\n", "'2027-06-30'"},
      {"\"a/b\"", "' a/b '"}};
  for (const auto& [from, to] : variations) {
    EXPECT_THAT(Must(ParseWith(from, to)),
                ElementsAre(FieldsAre("a/b", "Known.", "2027-06-30")))
        << to;
  }
  EXPECT_TRUE(Must(ParseWaivers("")).empty());
}

TEST(WaiversTest, NamesTheLineAndTheCause) {
  EXPECT_THAT(ParseWith("a/b", "a/*"),
              IsBadInput("line 1: a waiver needs the exact id"));
  EXPECT_THAT(ParseWith("Known.", " "), IsBadInput("needs a reason"));
  EXPECT_THAT(ParseWith("2027-06-30", "\"06/30/2027\""),
              IsBadInput("YYYY-MM-DD"));
  EXPECT_THAT(ParseWith("2027-06-30", "\"2027-02-30\""),
              IsBadInput("YYYY-MM-DD"));
  EXPECT_THAT(ParseWith("expires", "until"), IsBadInput("line 4: unknown key"));
  EXPECT_THAT(ParseWith("[[waiver]]", "[waiver]"), IsBadInput("[[waiver]]"));
  EXPECT_THAT(ParseWith("\"Known.\"", "Known."),
              IsBadInput("line 3: not TOML"));
}

TEST(WaiversTest, RefusesWhatTheLibraryWouldCrashOn) {
  EXPECT_THAT(ParseWith("[[", "[[["), IsBadInput("line 1: not TOML"));
  EXPECT_THAT(ParseWith("\"Known.\"", "\u00e9chec"),
              IsBadInput("line 3: not TOML"));
  std::string key = "a";
  for (int depth = 0; depth < 400'000; ++depth) key += ".a";
  EXPECT_THAT(ParseWith("expires", key),
              IsBadInput("line 4: it has more than"));
}

TEST(WaiversTest, DamagedFilesAreReadOrRefused) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text(kClean);
    text[random() % text.size()] = static_cast<char>(random());
    const absl::Status status = ParseWaivers(text).status();
    EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << text;
  }
}

TEST(WaiversTest, CoverFailuresThroughTheirLastDay) {
  const std::vector<Waiver> waivers = Must(ParseWaivers(kClean));
  std::vector<CaseRecord> cases = {{.id = "a/bc", .status = CaseStatus::kFail},
                                   {.id = "a/b", .status = CaseStatus::kCrash}};
  EXPECT_THAT(
      ApplyWaivers(waivers, absl::CivilDay(2027, 7, 1), absl::MakeSpan(cases)),
      ElementsAre(Field(&Finding::id, "waiver-expired")));
  EXPECT_EQ(cases[1].status, CaseStatus::kCrash);
  EXPECT_TRUE(
      ApplyWaivers(waivers, absl::CivilDay(2027, 6, 30), absl::MakeSpan(cases))
          .empty());
  EXPECT_EQ(cases[0].status, CaseStatus::kFail);
  EXPECT_EQ(cases[1].status, CaseStatus::kWaived);
}

TEST(WaiversTest, DoNotCoverWhatNeverRan) {
  std::vector<CaseRecord> cases = {{.id = "a/b", .status = CaseStatus::kSkip}};
  EXPECT_THAT(ApplyWaivers(Must(ParseWaivers(kClean)),
                           absl::CivilDay(2027, 1, 1), absl::MakeSpan(cases)),
              ElementsAre(Field(&Finding::id, "waiver-unused")));
  EXPECT_EQ(cases[0].status, CaseStatus::kSkip);
}

}  // namespace

}  // namespace esmark::internal::conformance
