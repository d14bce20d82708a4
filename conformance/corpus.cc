#include "conformance/corpus.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "data/corpus_files.h"
#include "engine/text/tokenizer.h"

// This file uses only the generator's raw output, because the std::
// distributions differ between C++ libraries.

namespace esmark::internal::conformance {
namespace {

// Returns the sequences of a corpus file, which has each one on a single line.
std::vector<std::string> Sequences(std::string_view file) {
  return absl::StrSplit(CorpusFiles().at(file), '\n',
                        [](std::string_view line) {
                          return !line.empty() && line.front() != '>';
                        });
}

}  // namespace

std::vector<std::string> MixedProteins(int count) {
  const std::vector<std::string> all = Sequences("mixed.fasta");
  std::vector<size_t> by_length(all.size());
  std::iota(by_length.begin(), by_length.end(), 0);
  std::ranges::stable_sort(by_length, {},
                           [&](size_t i) { return all[i].size(); });

  std::map<size_t, std::string> in_file_order;
  for (size_t i = 0; std::cmp_less(i, count); ++i) {
    const size_t chosen = by_length[(2 * i + 1) * all.size() / 2 / count];
    in_file_order[chosen] = all[chosen];
  }
  std::vector<std::string> proteins;
  proteins.reserve(count);
  for (auto& [index, protein] : in_file_order)
    proteins.push_back(std::move(protein));
  return proteins;
}

std::vector<std::string> Fragments(int count, int residues) {
  std::string protein = Sequences("long.fasta").front();
  while (std::ssize(protein) < residues) protein += protein;
  std::vector<std::string> fragments;
  fragments.reserve(count);
  for (int i = 0; i < count; ++i) {
    fragments.push_back(
        protein.substr(i * (protein.size() - residues) / count, residues));
  }
  return fragments;
}

std::vector<size_t> ShuffledIndices(size_t count) {
  std::vector<size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::mt19937 random;
  for (size_t i = 1; i < count; ++i)
    std::swap(indices[i], indices[random() % (i + 1)]);
  return indices;
}

std::string Mutate(std::string protein, std::mt19937& random) {
  const size_t percent = 5 + random() % 46;
  const size_t certain = random() % protein.size();
  for (size_t i = 0; i < protein.size(); ++i) {
    if (i != certain && random() % 100 >= percent) continue;
    const size_t other =
        kResidues.find(protein[i]) + 1 + random() % (kResidues.size() - 1);
    protein[i] = kResidues[other % kResidues.size()];
  }
  return protein;
}

}  // namespace esmark::internal::conformance
