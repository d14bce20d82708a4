#ifndef ESMARK_ENGINE_JOBS_INPUT_LONG_PROTEINS_H_
#define ESMARK_ENGINE_JOBS_INPUT_LONG_PROTEINS_H_

#include <array>
#include <string_view>

#include "absl/status/status.h"
#include "engine/jobs/input/protein_set.h"

namespace esmark::internal::jobs {

// What to do with proteins that are longer than the model was trained on.
enum class LongPolicy { kWhole, kWindow, kTruncate, kSkip };

inline constexpr std::array<std::string_view, 4> kLongPolicyNames = {
    "whole", "window", "truncate", "skip"};

// Tells the user how `policy` treats the records that are longer than `trained`
// residues, and removes them from `proteins` under kSkip. Under kWhole, returns
// InvalidArgument if one of them is longer than `limit` residues.
absl::Status ApplyLongPolicy(const Job& job, LongPolicy policy, int trained,
                             int limit, ProteinSet& proteins);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_INPUT_LONG_PROTEINS_H_
