#include "report/pages/protein_pages.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/format.h"
#include "base/text/json.h"
#include "report/pages/page.h"
#include "report/text/phrases.h"
#include "report/text/table.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

// Like residues are neighbours: charged, polar, small, aliphatic, aromatic.
constexpr std::string_view kRowOrder = "RKHDENQSTCGPAVILMFYW";
constexpr int kResiduesPerStrip = 60;
constexpr size_t kListedVariants = 10;
// More points would be slow to draw, and would only hide each other.
constexpr size_t kMostScatterPoints = 6000;

// Pairs this far apart in the chain tell most about the fold.
constexpr int kLongRange = 24;
constexpr size_t kListedPairs = 20;

// A few extreme scores would leave all others pale.
double ColourLimit(const jobs::ScorePicture& picture) {
  std::vector<double> sizes;
  sizes.reserve(picture.cells.size());
  for (const jobs::ScorePicture::Cell& cell : picture.cells)
    sizes.push_back(std::abs(cell.score));
  return std::max(Quantile(sizes, 0.98), 0.1);
}

// Returns a chart for each stretch of the protein that has a score.
Json HeatMapStrips(const jobs::ScorePicture& picture) {
  std::string letters(kRowOrder);
  std::map<int, Json> cells;  // By the strip's first residue.
  for (const auto& [residue, mutant, score] : picture.cells) {
    if (!absl::StrContains(letters, mutant)) letters += mutant;
    const int column = residue % kResiduesPerStrip;
    cells[residue - column].push_back(
        {column, letters.find(mutant), RoundForChart(score)});
  }
  const double limit = ColourLimit(picture);
  Json strips = Json::array();
  for (auto& [first, scored] : cells) {
    strips.push_back(ChartView(
        "heatMap", "Scores by position and new residue",
        {{"wildType", picture.wild_type.substr(first, kResiduesPerStrip)},
         {"firstNumber", first + picture.offset},
         {"letters", letters},
         {"limit", limit},
         {"cells", std::move(scored)}}));
  }
  return strips;
}

Table ExtremeVariants(const jobs::ScorePicture& picture) {
  std::vector<jobs::ScorePicture::Cell> cells = picture.cells;
  std::ranges::stable_sort(cells, std::greater(),
                           &jobs::ScorePicture::Cell::score);
  Table table = {{"Most preferred", "Score", "Least preferred", "Score"}};
  for (size_t i = 0; i < std::min(kListedVariants, (cells.size() + 1) / 2);
       ++i) {
    std::vector<std::string>& row = table.rows.emplace_back();
    for (const auto& [residue, mutant, score] :
         {cells[i], cells[cells.size() - 1 - i]}) {
      row.push_back(absl::StrFormat("%c%d%c", picture.wild_type[residue],
                                    residue + picture.offset, mutant));
      row.push_back(absl::StrFormat("%.2f", score));
    }
  }
  return table;
}

Json ScatterView(const jobs::ScorePicture& picture) {
  const size_t count = picture.measured.size();
  const size_t shown = std::min(count, kMostScatterPoints);
  Json rows = Json::array();
  for (size_t i = 0; i < shown; ++i) {
    const auto& [variant, score, value] = picture.measured[i * count / shown];
    rows.push_back({variant, RoundForChart(score), RoundForChart(value)});
  }
  return {
      {"note",
       shown < count
           ? absl::StrFormat(
                 "It shows %d of the %d variants, evenly spaced in the table.",
                 shown, count)
           : ""},
      {"chart", ChartView("scatter", "Scores against measurements",
                          {{"rows", rows},
                           {"column", picture.measured_column},
                           {"classes", picture.classes}})}};
}

Json ContactMapView(const jobs::ContactPicture::Map& map) {
  const auto name = [&](int residue) {
    return absl::StrFormat("%c%d", map.sequence[residue], residue + 1);
  };
  Json pairs = Json::array();
  Table listed = {{"Long-range pair", "Probability"}};
  for (const auto& [first, second, probability] : map.pairs) {
    pairs.push_back({first + 1, second + 1, RoundForChart(probability)});
    if (second - first >= kLongRange && listed.rows.size() < kListedPairs)
      listed.rows.push_back({absl::StrCat(name(first), " and ", name(second)),
                             absl::StrFormat("%.2f", probability)});
  }
  return {{"id", map.id},
          {"residues", Counted(map.sequence.size(), "residue")},
          {"table", TableView(listed)},
          {"chart", ChartView("contacts", "Contact map",
                              {{"sequence", map.sequence}, {"pairs", pairs}})}};
}

}  // namespace

std::string RenderHeatMap(const jobs::ScorePicture& picture) {
  Json view = {{"title", "Variant scores of " + picture.id},
               {"model", picture.model},
               {"method", picture.method},
               {"remarks", picture.remarks},
               {"strips", HeatMapStrips(picture)},
               {"table", TableView(ExtremeVariants(picture))}};
  if (!picture.measured.empty()) view["scatter"] = ScatterView(picture);
  return RenderPage("heat_map.html", std::move(view));
}

std::string RenderContactMaps(const jobs::ContactPicture& picture) {
  Json maps = Json::array();
  for (const jobs::ContactPicture::Map& map : picture.maps)
    maps.push_back(ContactMapView(map));
  return RenderPage("contacts.html", {{"title", "Predicted contacts"},
                                      {"model", picture.model},
                                      {"maps", std::move(maps)}});
}

}  // namespace esmark::internal::report
