// Writes a TensorSet as a NumPy .npz file. It holds the arrays "ids" and
// "embeddings", both in input order.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_NPZ_FILE_H_
#define ESMARK_ENGINE_JOBS_FORMATS_NPZ_FILE_H_

#include "absl/status/status.h"
#include "base/files/work_file.h"
#include "engine/jobs/formats/tensor_set.h"

namespace esmark::jobs {

// Returns InvalidArgument unless the tensors are the pooled embeddings of a
// whole job (not a shard), all have the same shape, and have a known input
// order. Does not read any tensor values.
absl::Status CheckFitsNpz(const TensorSet& set);

absl::Status WriteNpz(const TensorSet& set, WorkFile& file);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_NPZ_FILE_H_
