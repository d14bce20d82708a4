// NumPy's .npz, with the arrays "ids" and "embeddings" in the order of the
// input.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_NPZ_FILE_H_
#define ESMARK_ENGINE_JOBS_FORMATS_NPZ_FILE_H_

#include "absl/status/status.h"
#include "base/files/work_file.h"
#include "engine/jobs/formats/tensor_set.h"

namespace esmark::jobs {

// InvalidArgument unless the tensors are the embeddings of a whole job, of one
// shape, and in a known order. It asks for no values.
absl::Status CheckFitsNpz(const TensorSet& set);

absl::Status WriteNpz(const TensorSet& set, WorkFile& file);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_NPZ_FILE_H_
