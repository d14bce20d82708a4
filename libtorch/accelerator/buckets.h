// Groups sequences of like length, so that a few padded calls of attention
// serve a whole batch.

#ifndef ESMARK_LIBTORCH_ACCELERATOR_BUCKETS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_BUCKETS_H_

#include <vector>

#include "engine/kernels/batch.h"

namespace esmark::accelerator {

struct Bucket {
  int length = 0;  // To which its sequences are padded.
  std::vector<int> sequences;
};

// No sequence is padded by more than a quarter. So the number of buckets grows
// with the logarithm of the range of lengths, and not with the number of
// sequences.
std::vector<Bucket> GroupByLength(const Batch& batch);

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_BUCKETS_H_
