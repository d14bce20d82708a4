#include "engine/jobs/formats/tensor_set.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/text/json.h"

namespace esmark::internal::jobs {
namespace {

bool StartsWithEscape(std::string_view text) {
  return text.size() >= 3 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
         absl::ascii_isxdigit(text[2]);
}

constexpr char kOrderKey[] = "order";
constexpr char kPositionsKey[] = "positions";

// Moves the input order from `metadata` into the tensors' positions. `tensors`
// must be sorted by id.
void TakePositions(Metadata& metadata, std::vector<StoredTensor>& tensors) {
  const auto order = metadata.extract(kOrderKey);
  const auto listed = metadata.extract(kPositionsKey);
  if (!order) return;
  const auto names = DecodeJson<std::vector<std::string>>(order.mapped())
                         .value_or(std::vector<std::string>());
  std::vector<int64_t> positions(names.size());
  std::iota(positions.begin(), positions.end(), 0);
  if (listed)
    positions = DecodeJson<std::vector<int64_t>>(listed.mapped())
                    .value_or(std::vector<int64_t>());
  for (size_t i = 0; i < std::min(names.size(), positions.size()); ++i) {
    const std::string id = DecodeName(names[i]);
    const auto found =
        std::ranges::lower_bound(tensors, id, {}, &StoredTensor::id);
    if (found != tensors.end() && found->id == id)
      found->position = positions[i];
  }
}

}  // namespace

std::vector<size_t> InputOrder(const TensorSet& set) {
  std::vector<size_t> order(set.size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, std::cref(set.position));
  return order;
}

Metadata MetadataWithOrder(const TensorSet& set,
                           std::string (*name_of)(std::string_view)) {
  Metadata metadata = set.metadata;
  if (!set.position) return metadata;
  const std::vector<size_t> order = InputOrder(set);
  const auto list = [&](const auto& text_of) {
    return absl::StrCat("[",
                        absl::StrJoin(order, ",",
                                      [&](std::string* out, size_t i) {
                                        absl::StrAppend(out, text_of(i));
                                      }),
                        "]");
  };
  metadata[kOrderKey] =
      list([&](size_t i) { return DumpJson(name_of(set.id(i))); });
  // Merging needs the positions to interleave the shards in input order.
  if (metadata.contains("shard")) metadata[kPositionsKey] = list(set.position);
  return metadata;
}

absl::StatusOr<std::string> ReopenedFile::Read(int64_t offset,
                                               int64_t size) const {
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (file.seekg(offset).read(bytes.data(), size) &&
      IsSameVersion(CurrentVersionOf(path).value_or(FileVersion()), version))
    return bytes;
  return absl::InvalidArgumentError(
      path.string() + " is cut short, or changed while it was read");
}

std::string EncodeName(std::string_view id, std::string_view forbidden,
                       std::string_view reserved) {
  const bool is_text = std::ranges::all_of(id, absl::ascii_isascii) ||
                       !absl::StrContains(DumpJson(id), "\ufffd");
  std::string name;
  for (size_t i = 0; i < id.size(); ++i) {
    const char c = id[i];
    if (id == reserved || absl::StrContains(forbidden, c) ||
        absl::ascii_iscntrl(c) || StartsWithEscape(id.substr(i)) ||
        (!is_text && !absl::ascii_isascii(c))) {
      absl::StrAppendFormat(&name, "%%%02X", static_cast<uint8_t>(c));
    } else {
      name += c;
    }
  }
  return name;
}

std::string DecodeName(std::string_view name) {
  std::string id;
  while (!name.empty()) {
    int byte = 0;
    const bool escaped =
        StartsWithEscape(name) && absl::SimpleHexAtoi(name.substr(1, 2), &byte);
    id += escaped ? static_cast<char>(byte) : name.front();
    name.remove_prefix(escaped ? 3 : 1);
  }
  return id;
}

TensorSet SetOf(Metadata metadata, std::vector<StoredTensor> tensors) {
  std::ranges::sort(tensors, {}, &StoredTensor::id);
  TakePositions(metadata, tensors);
  const auto all =
      std::make_shared<const std::vector<StoredTensor>>(std::move(tensors));
  TensorSet set = {
      .metadata = std::move(metadata),
      .size = all->size(),
      .id = [all](size_t i) -> std::string_view { return (*all)[i].id; },
      .shape = [all](size_t i) { return (*all)[i].shape; },
      .bytes = [all](size_t i) { return (*all)[i].bytes(); }};
  if (std::ranges::all_of(*all, [](const StoredTensor& each) {
        return each.position.has_value();
      }))
    set.position = [all](size_t i) { return (*all)[i].position.value(); };
  return set;
}

std::optional<std::string> FirstDifference(const Metadata& old,
                                           const Metadata& now) {
  const auto value_in = [](const Metadata& metadata, const std::string& name) {
    const auto found = metadata.find(name);
    return found == metadata.end() ? "not set" : found->second;
  };
  // Compare these first, since a changed name makes a clearer message than the
  // hashes that change with it.
  std::vector<std::string> names = {"content", "model"};
  for (const Metadata* each : {&old, &now}) {
    for (const auto& [name, value] : *each) names.push_back(name);
  }
  // The model determines "columns", and older files do not have that field.
  std::erase(names, "columns");
  // Models with the same weights are the same, whatever their name or location.
  if (old.contains("weights_sha256") &&
      value_in(old, "weights_sha256") == value_in(now, "weights_sha256")) {
    std::erase(names, "model");
    std::erase(names, "revision");
  }
  for (const std::string& name : names) {
    if (value_in(old, name) == value_in(now, name)) continue;
    if (std::string_view hashed = name; absl::ConsumeSuffix(&hashed, "_sha256"))
      return absl::StrCat("the ", hashed, " changed");
    return absl::StrCat(name, " changed from ", value_in(old, name), " to ",
                        value_in(now, name));
  }
  return std::nullopt;
}

}  // namespace esmark::internal::jobs
