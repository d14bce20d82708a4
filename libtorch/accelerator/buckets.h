// Groups sequences of similar length into buckets, so that a few padded
// attention calls serve a whole batch.

#ifndef ESMARK_LIBTORCH_ACCELERATOR_BUCKETS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_BUCKETS_H_

#include <vector>

#include "engine/kernels/batch.h"

namespace esmark::internal::accelerator {

struct Bucket {
  int length = 0;  // The length that its sequences are padded to.
  std::vector<int> sequences;
};

// Returns the buckets of `batch`, longest first. No sequence is padded by more
// than a quarter of its length, so the number of buckets grows with the
// logarithm of the range of lengths, and not with the number of sequences.
std::vector<Bucket> GroupByLength(const Batch& batch);

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_BUCKETS_H_
