#include "result/earlier_releases.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace esmark::internal {
namespace {

struct EarlierSweep {
  std::string_view name;
  std::string_view title;
  std::string_view axis;
  bool ordered;
};

// The sweeps that results before edition 4 can contain. A new sweep needs no
// entry.
constexpr auto kEarlierSweeps = std::to_array<EarlierSweep>({
    {"threads", "Scaling by threads", "Threads", true},
    {"placement", "Scaling by placement", "Placement", false},
    {"engines", "One wide engine against several narrow ones",
     "Engines x threads of each", true},
    {"batch", "Scaling by batch size", "Sequences in a batch", true},
    {"length", "Scaling by sequence length", "Residues in a sequence", true},
    {"devices", "Scaling by devices", "Devices", true},
    {"oversubscription", "More threads than CPUs", "Threads for each CPU",
     true},
    {"neighbour", "Spinning against sleeping, beside a busy neighbour",
     "Neighbour, and idle threads", false},
    {"pipeline", "A worker pipeline, with healthy and collapsed affinity",
     "Affinity", false},
});

constexpr auto kSettingsThatBecameLists =
    std::to_array<std::pair<const char*, const char*>>(
        {{"filter", "filters"}, {"peer_precision", "peer_precisions"}});

}  // namespace

void UpgradeSettings(Json& settings) {
  if (!settings.is_object()) return;
  for (const auto& [single, list] : kSettingsThatBecameLists) {
    const Json value = settings.value(single, Json(""));
    if (!settings.contains(list) && value != Json(""))
      settings[list] = Json::array({value});
  }
}

void AddEarlierSettings(Json& settings) {
  for (const auto& [single, list] : kSettingsThatBecameLists) {
    settings[single] =
        absl::StrJoin(settings[list].get<std::vector<std::string>>(), " ");
  }
}

SweepPoint SweepPointFromId(std::string_view id) {
  const std::vector<std::string> parts = absl::StrSplit(id, '/');
  if (parts.size() < 3) return {};
  const std::string& model = parts[1];
  if (parts[0] == "batch") {
    return {.sweep = "batch/" + model,
            .title = "Tokens a second by batch size, " + model,
            .point = parts[2],
            .ordered = true,
            .axis = "Sequences in a batch"};
  }
  if (parts[0] != "scaling" && parts[0] != "contention") return {};
  if (parts[2] == "size") {
    return {.sweep = "scaling/size",
            .title = "Scaling by model size",
            .point = model,
            .curve = parts.size() > 3 ? "one thread" : "",
            .ordered = true,
            .axis = "Model"};
  }
  const auto* sweep =
      std::ranges::find(kEarlierSweeps, parts[2], &EarlierSweep::name);
  if (sweep == kEarlierSweeps.end() || parts.size() < 4) return {};
  return {.sweep = absl::StrCat(parts[0], "/", model, "/", parts[2]),
          .title = absl::StrCat(sweep->title, ", ", model),
          .point = parts[3],
          .curve = parts.size() > 4 ? "one thread" : "",
          .ordered = sweep->ordered,
          .axis = std::string(sweep->axis)};
}

}  // namespace esmark::internal
