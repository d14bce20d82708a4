#include "report/pages/protein_pages.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/json.h"
#include "report/pages/page.h"
#include "result/statistics.h"

namespace esmark {
namespace {

// Like residues are neighbours: charged, polar, small, aliphatic, aromatic.
constexpr std::string_view kRowOrder = "RKHDENQSTCGPAVILMFYW";
constexpr int kResiduesPerStrip = 60;
constexpr int kShades = 8;  // On each side of zero.
// Pairs this far apart in the chain tell most about the fold.
constexpr int kLongRange = 24;
constexpr size_t kListedPairs = 20;

int ShadeOf(double share) {
  return static_cast<int>(std::lround(std::clamp(share, -1.0, 1.0) * kShades));
}

// A few extreme scores would leave all others pale.
double ColourLimit(const ScorePicture& picture) {
  std::vector<double> sizes;
  sizes.reserve(picture.cells.size());
  for (const ScorePicture::Cell& cell : picture.cells)
    sizes.push_back(std::abs(cell.score));
  return std::max(Quantile(sizes, 0.98), 0.1);
}

Json MapView(const ContactPicture::Map& map) {
  std::array<std::string, kShades + 1> paths;
  Json listed = Json::array();
  for (const auto& [first, second, probability] : map.pairs) {
    absl::StrAppendFormat(&paths[std::max(ShadeOf(probability), 1)],
                          "M%1$d %2$dh1v1h-1zM%2$d %1$dh1v1h-1z", first,
                          second);
    if (second - first >= kLongRange && listed.size() < kListedPairs)
      listed.push_back(
          {first + 1, second + 1, absl::StrFormat("%.2f", probability)});
  }
  Json shades = Json::array();
  for (int shade = 1; shade <= kShades; ++shade)
    shades.push_back(
        {{"opacity", 1.0 * shade / kShades}, {"path", paths[shade]}});
  int step = 5;
  while (map.residues > 10 * step)
    step *= absl::StrCat(step).front() == '1' ? 5 : 2;
  Json ticks = Json::array();
  for (int number = step; number <= map.residues; number += step)
    ticks.push_back(
        {{"number", number}, {"at", 500 * (number - 0.5) / map.residues}});
  return {{"id", map.id},
          {"residues", map.residues},
          {"scale", 500.0 / map.residues},
          {"shades", shades},
          {"ticks", ticks},
          {"listed", listed}};
}

}  // namespace

std::string RenderHeatMap(const ScorePicture& picture) {
  const double limit = ColourLimit(picture);
  std::string rows(kRowOrder);
  std::map<int, Json> cells;  // By strip.
  for (const auto& [residue, mutant, score] : picture.cells) {
    if (!absl::StrContains(rows, mutant)) rows += mutant;
    const int shade = ShadeOf(score / limit);
    cells[residue / kResiduesPerStrip].push_back(
        {{"x", residue % kResiduesPerStrip},
         {"y", rows.find(mutant)},
         {"kind", shade < 0 ? "loss" : "gain"},
         {"opacity", std::max(std::abs(shade), 1) * 100 / kShades},
         {"label", absl::StrFormat("%c%d%c: %.2f", picture.wild_type[residue],
                                   residue + picture.offset, mutant, score)}});
  }
  Json strips = Json::array();
  for (auto& [strip, drawn] : cells) {
    Json columns = Json::array();
    const std::string letters =
        picture.wild_type.substr(strip * kResiduesPerStrip, kResiduesPerStrip);
    for (int x = 0; x < std::ssize(letters); ++x) {
      const int number = strip * kResiduesPerStrip + x + picture.offset;
      columns.push_back(
          {{"letter", letters.substr(x, 1)},
           {"number", number % 10 == 0 ? absl::StrCat(number) : ""},
           {"row", static_cast<int>(rows.find(letters[x]))}});
    }
    strips.push_back({{"cells", std::move(drawn)}, {"columns", columns}});
  }
  Json letters = Json::array();
  for (const char letter : rows) letters.push_back(std::string(1, letter));
  return RenderPage("heat_map.html", {{"id", picture.id},
                                      {"model", picture.model},
                                      {"method", picture.method},
                                      {"remarks", picture.remarks},
                                      {"limit", absl::StrFormat("%.1f", limit)},
                                      {"rows", letters},
                                      {"strips", std::move(strips)}});
}

std::string RenderContactMaps(const ContactPicture& picture) {
  Json maps = Json::array();
  for (const ContactPicture::Map& map : picture.maps)
    maps.push_back(MapView(map));
  return RenderPage("contacts.html",
                    {{"model", picture.model}, {"maps", std::move(maps)}});
}

}  // namespace esmark
