// Cuts the work of one step of a block into tasks. Threads take tasks in order,
// so large ones come first and small ones last, to let all finish together. No
// cut changes the order of any sum, and so none changes a result's bits.

#ifndef ESMARK_ENGINE_KERNELS_CPU_WORK_SPLIT_H_
#define ESMARK_ENGINE_KERNELS_CPU_WORK_SPLIT_H_

#include <vector>

#include "engine/kernels/batch.h"
#include "engine/kernels/cpu/layout.h"

namespace esmark::cpu {

struct LinearSlice {
  int first_tile = 0;
  int vectors = 0;
  int first_output = 0;
  int end_output = 0;
};

// Cuts along tokens, and also along outputs where tokens run short. Reuses the
// storage of `slices`.
void SplitLinear(int tokens, int outputs, Geometry geometry, int threads,
                 std::vector<LinearSlice>& slices);

// Cuts along tokens alone, for work that takes each block through several
// layers. Returns false if there are too few tokens to keep the threads busy
// that way.
bool SplitTokens(int tokens, Geometry geometry, int threads,
                 std::vector<LinearSlice>& slices);

struct AttentionSlice {
  int sequence = 0;
  int head = 0;
  int first_query = 0;
  int end_query = 0;
};

// Cuts along sequences and heads, and also along queries where a sequence would
// be too large a share.
void SplitAttention(const Batch& batch, int heads, Geometry geometry,
                    int threads, std::vector<AttentionSlice>& slices);

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_WORK_SPLIT_H_
