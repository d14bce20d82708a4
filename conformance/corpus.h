// The real proteins of data/corpus, and fresh variations on them.

#ifndef ESMARK_CONFORMANCE_CORPUS_H_
#define ESMARK_CONFORMANCE_CORPUS_H_

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace esmark::conformance {

// Returns `count` proteins at evenly spaced ranks of length, so that even a few
// have the corpus's mix. Their order is mixed too. At most 256.
std::vector<std::string> MixedProteins(int count);

// Returns `count` different stretches of `residues` residues from one long
// protein. Beyond its 4,117 residues, it starts again.
std::vector<std::string> Fragments(int count, int residues);

// Returns the numbers below `count` in a random order, which is always the
// same.
std::vector<size_t> ShuffledIndices(size_t count);

// Returns `protein` with 5% to 50% of its residues replaced, and at least one.
std::string Mutate(std::string protein, std::mt19937& random);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_CORPUS_H_
