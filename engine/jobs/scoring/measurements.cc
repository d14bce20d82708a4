#include "engine/jobs/scoring/measurements.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "result/statistics.h"

namespace esmark::internal::jobs {
namespace {

// Reads a column of class names as the values 0 and 1. Returns nullopt unless
// the column has exactly two different words.
std::optional<Measurements> ReadTwoClasses(const VariantTable& table,
                                           const std::string& column) {
  const absl::StatusOr<int> index = table.Column(column);
  if (!index.ok()) return std::nullopt;
  Measurements found = {.column = column, .has_numbers = false};
  const absl::Status status = table.ForEachRow(
      [&](int64_t /*line*/, const std::vector<std::string>& cells) {
        const std::string word =
            absl::AsciiStrToLower(absl::StripAsciiWhitespace(cells[*index]));
        double& value =
            found.values.emplace_back(std::numeric_limits<double>::quiet_NaN());
        if (IsMissing(word)) return absl::OkStatus();
        if (!absl::c_linear_search(found.classes, word))
          found.classes.push_back(word);
        if (found.classes.size() > 2 || !absl::ascii_isalpha(word.front()))
          return absl::CancelledError();
        value = word == found.classes.front() ? 0 : 1;
        return absl::OkStatus();
      });
  if (!status.ok() || found.classes.size() != 2) return std::nullopt;
  // The class that should score higher comes last. That is the one in kFit, if
  // there is one, and otherwise the later in the alphabet, as with "false" and
  // "true".
  constexpr std::array kFit = {"active", "benign", "functional", "neutral",
                               "tolerated"};
  const auto rank = [&](const std::string& word) {
    return std::pair(absl::c_linear_search(kFit, word), word);
  };
  if (rank(found.classes.front()) > rank(found.classes.back())) {
    std::ranges::reverse(found.classes);
    for (double& value : found.values) value = 1 - value;
  }
  return found;
}

// Returns the probability that a row of the higher class outscores a row of the
// lower class, with a tie counting half. Returns NaN unless both classes occur.
double Auroc(absl::Span<const double> measured,
             absl::Span<const double> scores) {
  std::map<double, std::vector<double>> by_class;
  for (size_t i = 0; i < measured.size(); ++i)
    by_class[measured[i]].push_back(scores[i]);
  if (by_class.size() != 2) return std::numeric_limits<double>::quiet_NaN();
  std::vector<double>& lower = by_class.begin()->second;
  const std::vector<double>& higher = by_class.rbegin()->second;
  std::ranges::sort(lower);
  double wins = 0;
  for (const double score : higher) {
    const auto ties = std::ranges::equal_range(lower, score);
    wins += static_cast<double>(ties.begin() - lower.begin()) +
            static_cast<double>(ties.size()) / 2;
  }
  return wins / static_cast<double>(lower.size()) /
         static_cast<double>(higher.size());
}

std::string FigureOrUndefined(double value) {
  return std::isnan(value) ? "is undefined" : absl::StrFormat("%.4f", value);
}

}  // namespace

absl::StatusOr<Measurements> Measurements::Read(const VariantTable& table,
                                                const std::string& column) {
  absl::StatusOr<std::vector<double>> numbers = table.Numbers(column);
  if (!numbers.ok()) {
    if (std::optional<Measurements> words = ReadTwoClasses(table, column))
      return *std::move(words);
    return numbers.status();
  }
  Measurements found = {column, *std::move(numbers)};
  std::set<double> distinct;
  for (const double value : found.values) {
    if (std::isfinite(value) && distinct.size() <= 2) distinct.insert(value);
  }
  if (distinct.size() == 2)
    found.classes = {absl::StrCat(*distinct.begin()),
                     absl::StrCat(*distinct.rbegin())};
  return found;
}

std::vector<std::string> Measurements::Agreement(
    absl::Span<const size_t> rows, absl::Span<const double> scores) const {
  std::vector<double> measured;
  std::vector<double> predicted;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!std::isfinite(values[rows[i]]) || std::isnan(scores[i])) continue;
    measured.push_back(values[rows[i]]);
    predicted.push_back(scores[i]);
  }
  const std::string scope = absl::StrFormat(
      "column %s, over %d of %d rows", column, measured.size(), rows.size());
  std::vector<std::string> lines;
  if (has_numbers)
    lines.push_back(absl::StrCat(
        "Spearman ", FigureOrUndefined(Spearman(measured, predicted)), " with ",
        scope));
  if (!classes.empty()) {
    lines.push_back(absl::StrCat(
        "AUROC ", FigureOrUndefined(Auroc(measured, predicted)), " for ",
        classes.back(), " scoring above ", classes.front(), " in ", scope));
  }
  return lines;
}

}  // namespace esmark::internal::jobs
