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

namespace esmark::internal::conformance {

class ProteinSample {
 public:
  struct Protein {
    std::string place;  // Such as "line 3, record a".
    std::string residues;
  };

  // Reads the whole file once, and keeps at most a few thousand proteins. The
  // same file always gives the same sample. Returns InvalidArgument for a
  // record that is malformed or too long to run in one piece.
  static absl::StatusOr<ProteinSample> Read(const std::filesystem::path& fasta);

  const ProteinFileRecord& record() const { return record_; }

  // Returns the number of floating-point operations needed to embed the whole
  // file.
  double Operations(const ModelCost& cost) const;

  // Returns how many proteins of the file's mean cost take about `operations`
  // in total, clamped to [least, most].
  int CountFor(double operations, const ModelCost& cost, int least,
               int most) const;

  // Returns `count` proteins at evenly spaced quantiles of length, so that even
  // a few have the file's length distribution. Their order is shuffled. They
  // repeat only if the sample has too few.
  std::vector<Protein> Pick(int count) const;

  // Like Pick(), but returns only the residues.
  std::vector<std::string> PickResidues(int count) const;

  // These return the extremes of the whole file, and not just of the sample.
  const Protein& shortest() const { return shortest_; }
  const Protein& longest() const { return longest_; }

  // Returns a label for BenchmarkRecord::conditions, such as "proteins
  // 3fa9c1d27b04".
  std::string Condition() const {
    return "proteins " + record_.sha256.substr(0, 12);
  }

  // Returns the place of the first record that looks like DNA or RNA, or an
  // empty string if none does.
  const std::string& first_dna() const { return first_dna_; }

 private:
  ProteinFileRecord record_;
  double squared_tokens_ = 0;  // The sum over all proteins.
  std::vector<Protein> by_length_;
  Protein shortest_;
  Protein longest_;
  std::string first_dna_;
};

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_PROTEIN_SAMPLE_H_
