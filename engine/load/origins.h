// Decides where each tensor of a model comes from, before any is read: the
// checkpoint, a tied tensor, an adapter, a formula, or seeded initialisation.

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

namespace esmark::internal {

struct TensorOrigin {
  LoadReport::Origin kind = LoadReport::Origin::kFile;

  // The tensor's name in the file. For one that is computed or seeded, the name
  // under which it is generated.
  std::string source;
  const Checkpoint::Tensor* stored = nullptr;

  // Tensors with the same values have the same identity, so that they are read
  // or generated only once.
  std::string identity;

  const TensorChange* update = nullptr;  // What an adapter adds to it.
};

// Reads or generates a tensor, and merges any adapter's update into it. `seed`
// is used only if the tensor has to be initialised.
HostTensor Produce(const TensorSpec& spec, const TensorOrigin& origin,
                   TensorReader& reader, uint64_t seed);

class OriginFinder {
 public:
  // `files` must outlive this. With `may_seed`, a missing tensor is initialised
  // from a seed instead of being an error.
  OriginFinder(const ModelFiles& files, bool may_seed)
      : files_(files),
        plan_(files.plan),
        checkpoint_(files.checkpoint),
        may_seed_(may_seed) {}

  // Returns InvalidArgument if the checkpoint has a tensor that config.json
  // rules out, or lacks an untied tensor that its shard index lists.
  absl::Status CheckAgreement() const;

  // Returns the origin of `spec`. Returns InvalidArgument if the tensor is
  // missing, has the wrong shape or is not floating point. With `new_head`, the
  // error for a missing tensor suggests giving a seed.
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

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_ORIGINS_H_
