// Test inputs: the real proteins of data/corpus, and random mutants of them.

#ifndef ESMARK_CONFORMANCE_CORPUS_H_
#define ESMARK_CONFORMANCE_CORPUS_H_

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace esmark::internal::conformance {

// Returns `count` proteins at evenly spaced quantiles of length, so that even a
// few have the corpus's length distribution. They are not sorted by length.
// `count` must be at most 256.
std::vector<std::string> MixedProteins(int count);

// Returns `count` different fragments of one long protein, each `residues`
// long. The protein has 4,117 residues, and is repeated if more are needed.
std::vector<std::string> Fragments(int count, int residues);

// Returns a pseudo-random permutation of [0, count) that is the same on every
// call.
std::vector<size_t> ShuffledIndices(size_t count);

// Returns `protein` with 5% to 50% of its residues replaced, and at least one.
std::string Mutate(std::string protein, std::mt19937& random);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CORPUS_H_
