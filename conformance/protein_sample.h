// A sample of the user's own proteins, for `--fasta`.

#ifndef ESMARK_CONFORMANCE_PROTEIN_SAMPLE_H_
#define ESMARK_CONFORMANCE_PROTEIN_SAMPLE_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/models/description.h"
#include "engine/text/tokenizer.h"
#include "result/result.h"

namespace esmark::conformance {

class ProteinSample {
 public:
  struct Protein {
    std::string place;  // Such as "line 3, record a".
    std::string residues;
  };

  // Reads the whole file once, and keeps at most a few thousand proteins. One
  // file always gives the same sample. A bad record is InvalidArgument, and so
  // is one that is too long to run whole.
  static absl::StatusOr<ProteinSample> Read(const std::filesystem::path& fasta);

  const ProteinFileRecord& record() const { return record_; }

  // The operations that it takes to embed all of the file.
  double Operations(const ModelCost& cost) const;

  // Returns how many proteins of the file's mean cost make about `operations`,
  // within [least, most].
  int CountFor(double operations, const ModelCost& cost, int least,
               int most) const;

  // Returns `count` proteins at evenly spaced ranks of length, so that even a
  // few have the file's mix. Their order is mixed too. They repeat only if the
  // sample has too few.
  std::vector<Protein> Pick(int count) const;

  // The same, without their places.
  std::vector<std::string> PickResidues(int count) const;

  // Of the whole file.
  const Protein& shortest() const { return shortest_; }
  const Protein& longest() const { return longest_; }

  // Such as "proteins 3fa9c1d27b04", for BenchmarkRecord::conditions.
  std::string Condition() const {
    return "proteins " + record_.sha256.substr(0, 12);
  }

  // The place of the first record that looks like DNA or RNA, if any does.
  const std::string& first_dna() const { return first_dna_; }

 private:
  ProteinFileRecord record_;
  double squared_tokens_ = 0;  // The sum over all proteins.
  std::vector<Protein> by_length_;
  Protein shortest_;
  Protein longest_;
  std::string first_dna_;
};

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_PROTEIN_SAMPLE_H_
