#include "base/text/csv.h"

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using Rows = std::vector<std::vector<std::string>>;

absl::StatusOr<Rows> ReadAll(std::string_view text, char separator = ',') {
  CsvReader reader(text, separator);
  Rows rows;
  for (std::vector<std::string> cells;; rows.push_back(cells)) {
    ABSL_ASSIGN_OR_RETURN(const bool more, reader.Next(cells));
    if (!more) return rows;
  }
}

TEST(CsvTest, ReadsQuotesAndEveryLineEnd) {
  EXPECT_EQ(
      Must(ReadAll("a;\"b;\"\"c\"\"\"\r\n;;\r\r\"x\r\ny\";\n5\" disk", ';')),
      (Rows{{"a", "b;\"c\""}, {"x\ny", ""}, {"5\" disk"}}));
}

TEST(CsvTest, NamesTheLineOfAStrayQuote) {
  EXPECT_THAT(ReadAll("a\n\"b\nc\n"),
              IsBadInput("line 2: a quote is never closed"));
  EXPECT_THAT(ReadAll("a\n\n\"b\nc\"d\n"), IsBadInput("line 3: text follows"));
  EXPECT_THAT(ReadAll(std::string(CsvReader::kMaxColumns, ',')),
              IsBadInput("limit"));
}

TEST(CsvTest, FormulasStayTextAndNumbersStayNumbers) {
  EXPECT_EQ(CsvCell("=1+1"), "'=1+1");
  EXPECT_EQ(CsvCell(" @SUM(A1)"), "' @SUM(A1)");
  EXPECT_EQ(CsvCell("-1.5e-3"), "-1.5e-3");
  EXPECT_EQ(CsvCell("-1,5"), "\"-1,5\"");
}

TEST(CsvTest, ReadsBackWhatItWrote) {
  std::mt19937 random(1);
  constexpr std::string_view kLetters = "ab ,;\t\"\n";
  for (int trial = 0; trial < 500; ++trial) {
    Rows rows(1 + random() % 4, {"id"});
    std::string text;
    for (std::vector<std::string>& row : rows) {
      for (size_t cells = random() % 4; cells > 0; --cells) {
        row.emplace_back(random() % 6, ' ');
        for (char& c : row.back()) c = kLetters[random() % kLetters.size()];
      }
      for (const std::string& cell : row) text += CsvCell(cell) + ",";
      text.back() = '\n';
    }
    ASSERT_EQ(Must(ReadAll(text)), rows) << text;
  }
}

}  // namespace
}  // namespace esmark::internal
