#include "conformance/protein_sample.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/process/interrupt.h"
#include "base/sha256.h"
#include "base/status.h"
#include "conformance/corpus.h"
#include "engine/text/fasta.h"
#include "engine/text/protein.h"

namespace esmark::internal::conformance {
namespace {

constexpr size_t kMostKeptProteins = 4096;

absl::Status CheckRunsWhole(const FastaRecord& record) {
  ABSL_RETURN_IF_ERROR(record.protein.status());
  if (std::ssize(*record.protein) <= kMaxSequenceTokens)
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "it has ", ResidueCount(*record.protein), " residues, and at most ",
      kMaxSequenceTokens - 2, " can be run whole"));
}

}  // namespace

absl::StatusOr<ProteinSample> ProteinSample::Read(
    const std::filesystem::path& fasta) {
  ProteinSample sample;
  ProteinFileRecord& file = sample.record_ = {.name = fasta.filename()};
  std::vector<Protein>& kept = sample.by_length_;
  Sha256Hasher hasher;
  std::mt19937_64 random;
  const auto add = [&](FastaRecord& record) -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    ABSL_RETURN_IF_ERROR(WithContext(record.Place(), CheckRunsWhole(record)));
    Protein protein = {record.Place(), LettersOf(*record.protein)};
    const size_t length = protein.residues.size();
    hasher.Add(protein.residues + "\n");
    ++file.proteins;
    file.residues += static_cast<int64_t>(length);
    sample.squared_tokens_ += std::pow(length + 2, 2);
    if (sample.first_dna_.empty() && LooksLikeDna(*record.protein))
      sample.first_dna_ = protein.place;
    if (kept.empty() || length < sample.shortest_.residues.size())
      sample.shortest_ = protein;
    if (length > sample.longest_.residues.size()) sample.longest_ = protein;
    // Reservoir sampling: each protein is as likely to be kept as any other.
    if (kept.size() < kMostKeptProteins) {
      kept.push_back(std::move(protein));
    } else if (const size_t slot = random() % file.proteins;
               slot < kept.size()) {
      kept[slot] = std::move(protein);
    }
    return absl::OkStatus();
  };
  ABSL_RETURN_IF_ERROR(WithContext(fasta.native(), ReadFasta(fasta, add)));
  file.sha256 = absl::BytesToHexString(hasher.Finish());
  std::ranges::stable_sort(
      kept, {}, [](const Protein& protein) { return protein.residues.size(); });
  return sample;
}

double ProteinSample::Operations(const ModelCost& cost) const {
  const auto tokens =
      static_cast<double>(record_.residues + 2 * record_.proteins);
  return cost.flops_per_token * tokens +
         cost.flops_per_pair_of_tokens * squared_tokens_;
}

int ProteinSample::CountFor(double operations, const ModelCost& cost, int least,
                            int most) const {
  const double each = Operations(cost) / static_cast<double>(record_.proteins);
  return static_cast<int>(std::clamp<double>(operations / each, least, most));
}

std::vector<ProteinSample::Protein> ProteinSample::Pick(int count) const {
  std::vector<Protein> picked;
  picked.reserve(count);
  for (const size_t i : ShuffledIndices(count))
    picked.push_back(by_length_[(2 * i + 1) * by_length_.size() / 2 / count]);
  return picked;
}

std::vector<std::string> ProteinSample::PickResidues(int count) const {
  std::vector<std::string> texts;
  for (Protein& protein : Pick(count))
    texts.push_back(std::move(protein.residues));
  return texts;
}

}  // namespace esmark::internal::conformance
