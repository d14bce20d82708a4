// Splits a matmul or an attention pass into tasks. Threads take tasks in order,
// so large ones come first and small ones last, which lets all threads finish
// together. No split changes the order of any sum, so none changes a result's
// bits.

#ifndef ESMARK_ENGINE_KERNELS_CPU_WORK_SPLIT_H_
#define ESMARK_ENGINE_KERNELS_CPU_WORK_SPLIT_H_

#include <vector>

#include "engine/kernels/batch.h"
#include "engine/kernels/cpu/layout.h"

namespace esmark::internal::cpu {

struct LinearSlice {
  int first_tile = 0;
  int vectors = 0;
  int first_output = 0;
  int end_output = 0;
};

// Splits a matmul by tokens, and also by outputs where there are too few tokens
// for the threads. Reuses the storage of `slices`.
void SplitLinear(int tokens, int outputs, Geometry geometry, int threads,
                 std::vector<LinearSlice>& slices);

// Splits by tokens only, for work that takes each block of tokens through
// several layers. Returns false if there are too few tokens to keep the threads
// busy that way.
bool SplitTokens(int tokens, Geometry geometry, int threads,
                 std::vector<LinearSlice>& slices);

struct AttentionSlice {
  int sequence = 0;
  int head = 0;
  int first_query = 0;
  int end_query = 0;
};

// Splits attention by sequence and head, and also by queries where one head of
// a sequence would be too large a share of the work.
void SplitAttention(const Batch& batch, int heads, Geometry geometry,
                    int threads, std::vector<AttentionSlice>& slices);

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_WORK_SPLIT_H_
