// Gives every tensor of a model exactly one origin, before any is read.

#ifndef ESMARK_ENGINE_LOAD_ORIGINS_H_
#define ESMARK_ENGINE_LOAD_ORIGINS_H_

#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/load/load_report.h"
#include "engine/load/model_files.h"
#include "engine/models/plan.h"

namespace esmark {

struct TensorOrigin {
  LoadReport::Origin kind = LoadReport::Origin::kFile;

  // Its name in the file or, if it is in none, that of the tensor that is made.
  std::string source;
  const Checkpoint::Tensor* stored = nullptr;

  // Equal for tensors with the same values, which are then read or made once.
  std::string identity;

  const TensorChange* update = nullptr;  // What an adapter adds to it.
};

// Returns the values of a tensor. `seed` is used if it is seeded.
HostTensor Produce(const TensorSpec& spec, const TensorOrigin& origin,
                   TensorReader& reader, uint64_t seed);

class OriginFinder {
 public:
  // `files` must outlive this. With `may_seed`, no tensor is missing.
  OriginFinder(const ModelFiles& files, bool may_seed)
      : files_(files),
        plan_(files.plan),
        checkpoint_(files.checkpoint),
        may_seed_(may_seed) {}

  // InvalidArgument if the file has a tensor that config.json rules out, or
  // lacks an untied one that its index lists.
  absl::Status CheckAgreement() const;

  // A tensor that is missing, misshapen or not floating point is
  // InvalidArgument. A seed is advised only for one that is `new_head`.
  absl::StatusOr<TensorOrigin> Find(const TensorSpec& spec,
                                    bool new_head = false);

 private:
  using Entry = std::pair<const std::string, Checkpoint::Tensor>;

  const Entry* Lookup(const std::string& name) const;
  absl::flat_hash_set<std::string> NamesWithAStoredTie() const;
  absl::StatusOr<TensorOrigin> FindInBase(const TensorSpec& spec,
                                          bool new_head);
  absl::StatusOr<TensorOrigin> Make(const TensorSpec& spec, bool new_head);

  const ModelFiles& files_;
  const ModelPlan& plan_;
  const Checkpoint& checkpoint_;
  const bool may_seed_;
  absl::flat_hash_map<std::string, std::string> seeded_;  // By TieKey().
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_ORIGINS_H_
