#include "engine/load/origins.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/array.h"
#include "base/status.h"
#include "engine/checkpoint/tensor_reader.h"
#include "engine/load/seeding.h"

namespace esmark::internal {
namespace {

using enum LoadReport::Origin;

absl::Status CheckFits(const TensorView& view, const TensorSpec& spec) {
  if (view.shape != spec.shape) {
    return absl::InvalidArgumentError(
        absl::StrCat("its shape is ", FormatShape(view.shape),
                     ", but config.json and the options call for ",
                     FormatShape(spec.shape)));
  }
  if (IsFloatingPoint(view)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "weights must be fp64, fp32, fp16 or bf16, not ", view.dtype));
}

// Returns a key that is equal for views of the same values. In a pickle, tied
// tensors have different names but share their bytes.
std::string IdentityOf(const TensorView& view) {
  return absl::StrCat(reinterpret_cast<uintptr_t>(view.bytes.data()),
                      view.dtype, FormatShape(view.shape),
                      FormatShape(view.strides));
}

}  // namespace

const OriginFinder::Entry* OriginFinder::Lookup(const std::string& name) const {
  const auto& tensors = checkpoint_.tensors();
  auto found = tensors.find(name);
  if (found == tensors.end()) found = tensors.find(plan_.OtherSpelling(name));
  return found == tensors.end() ? nullptr : &*found;
}

absl::Status OriginFinder::CheckAgreement() const {
  for (const auto& [name, field] : plan_.ruled_out) {
    if (Lookup(name) != nullptr) {
      return absl::InvalidArgumentError(absl::StrCat("it has tensor ", name,
                                                     ", which disagrees with ",
                                                     field, " in config.json"));
    }
  }
  if (checkpoint_.absent().empty()) return absl::OkStatus();
  // The hub's converter to safetensors drops tied tensors from the shards, but
  // not from the index.
  const absl::flat_hash_set<std::string> tied = NamesWithAStoredTie();
  for (const auto& [name, shard] : checkpoint_.absent()) {
    if (!tied.contains(name) && !tied.contains(plan_.OtherSpelling(name))) {
      return absl::InvalidArgumentError(absl::StrCat(
          shard, " lacks tensor ", name, ", which the index puts there"));
    }
  }
  return absl::OkStatus();
}

absl::flat_hash_set<std::string> OriginFinder::NamesWithAStoredTie() const {
  absl::flat_hash_set<std::string> names;
  const auto is_stored = [&](const std::string& name) {
    return Lookup(name) != nullptr;
  };
  for (const auto& block : plan_.blocks) {
    for (const TensorSpec& spec : block.Tensors()) {
      if (!is_stored(spec.name) && std::ranges::none_of(spec.ties, is_stored))
        continue;
      if (!spec.ties.empty()) names.insert(spec.name);
      names.insert(spec.ties.begin(), spec.ties.end());
    }
  }
  return names;
}

HostTensor Produce(const TensorSpec& spec, const TensorOrigin& origin,
                   TensorReader& reader, uint64_t seed) {
  const HostTensor tensor = origin.stored != nullptr
                                ? reader.Read(*origin.stored)
                            : spec.compute ? spec.compute()
                                           : Initialise(spec, seed);
  return origin.update != nullptr ? origin.update->Merge(tensor, reader)
                                  : tensor;
}

// An adapter changes only the tensor that it names, and not the tensors that
// are tied to it.
absl::StatusOr<TensorOrigin> OriginFinder::Find(const TensorSpec& spec,
                                                bool new_head) {
  const TensorChange* change = files_.ChangeOf(spec.name);
  if (change == nullptr) return FindInBase(spec, new_head);
  TensorOrigin origin = {kAdapter, spec.name, change->replacement};
  if (change->replacement == nullptr) {
    ABSL_ASSIGN_OR_RETURN(origin, FindInBase(spec, new_head));
  }
  origin.identity = "adapted " + spec.name;
  if (!change->IsUpdate()) return origin;
  origin.update = change;
  if (origin.kind != kSeeded) origin.kind = kMerged;
  return origin;
}

absl::StatusOr<TensorOrigin> OriginFinder::FindInBase(const TensorSpec& spec,
                                                      bool new_head) {
  const Entry* entry = Lookup(spec.name);
  if (entry == nullptr && !spec.old_name.empty()) entry = Lookup(spec.old_name);
  const LoadReport::Origin kind = entry != nullptr ? kFile : kTied;
  for (size_t i = 0; entry == nullptr && i < spec.ties.size(); ++i)
    entry = Lookup(spec.ties[i]);
  if (entry == nullptr) return Make(spec, new_head);
  const auto& [name, stored] = *entry;
  ABSL_RETURN_IF_ERROR(
      WithContext("tensor " + name, CheckFits(stored.view, spec)));
  return TensorOrigin{kind, name, &stored, IdentityOf(stored.view)};
}

absl::StatusOr<TensorOrigin> OriginFinder::Make(const TensorSpec& spec,
                                                bool new_head) {
  if (spec.compute)
    return TensorOrigin{kComputed, spec.name, nullptr, spec.name};
  if (!may_seed_) {
    return absl::InvalidArgumentError(
        absl::StrCat("tensor ", spec.name, ": it is missing",
                     new_head ? "; a seed in EngineOptions::init_missing would "
                                "give it an untrained head"
                              : ""));
  }
  const std::string& first =
      seeded_.try_emplace(spec.TieKey(), spec.name).first->second;
  return TensorOrigin{first == spec.name ? kSeeded : kTied, first, nullptr,
                      first};
}

}  // namespace esmark::internal
