#include "engine/jobs/protein_set.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/sha256.h"
#include "base/status.h"
#include "engine/text/fasta.h"
#include "engine/text/protein.h"

namespace esmark {
namespace {

// Returns the fault, unless the job goes on past it.
absl::Status Skip(const Job& job, std::string_view fault) {
  if (!job.skip_invalid)
    return absl::InvalidArgumentError(
        absl::StrCat(fault, " (--skip-invalid leaves such records out)"));
  job.notify(absl::StrCat("left out: ", fault));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ProteinSet> ProteinSet::Read(const Job& job, WorkFile spool) {
  ABSL_RETURN_IF_ERROR(spool.Truncate(0));
  spool.Unlink();
  ProteinSet set(std::move(spool));
  ABSL_RETURN_IF_ERROR(WithContext(InputName(job), set.Scan(job)));
  ABSL_RETURN_IF_ERROR(WithContext(InputName(job), set.DropRepeatedIds(job)));
  return set;
}

absl::Status ProteinSet::Scan(const Job& job) {
  // Half of a SHA-256 is still beyond any collision.
  absl::flat_hash_map<std::array<char, 16>, int64_t> numbers;
  Sha256Hasher whole;
  std::string first_dna;
  int64_t dna = 0;
  ABSL_RETURN_IF_ERROR(ReadFasta(job.fasta, [&](FastaRecord& record) {
    if (!record.protein.ok())
      return Skip(job, absl::StrCat(record.Place(), ": ",
                                    record.protein.status().message()));
    if (LooksLikeDna(*record.protein) && dna++ == 0) first_dna = record.id;
    const std::string residues(record.protein->begin() + 1,
                               record.protein->end() - 1);
    Sha256Hasher hasher;
    hasher.Add(residues);
    std::array<char, 16> key = {};
    hasher.Finish().copy(key.data(), key.size());
    whole.Add(
        absl::StrCat(record.id, " ", std::string_view(key.data(), key.size())));
    const auto [entry, is_new] = numbers.try_emplace(key, numbers.size());
    records_.push_back({std::move(record.id), record.line, entry->second});
    if (!is_new) return absl::OkStatus();
    offsets_.push_back(offsets_.back() + std::ssize(residues));
    return spool_.Append(residues);
  }));
  if (dna > 0) WarnOfDna(job, first_dna, dna);
  sha256_ = absl::BytesToHexString(whole.Finish());
  return absl::OkStatus();
}

absl::Status ProteinSet::DropRepeatedIds(const Job& job) {
  std::ranges::sort(records_, {}, [](const Record& record) {
    return std::tie(record.id, record.line);
  });
  std::map<int64_t, std::string> repeats;  // By line.
  for (size_t i = 0, first = 0; i < records_.size(); ++i) {
    if (records_[i].id != records_[first].id) first = i;
    if (i == first) continue;
    repeats[records_[i].line] =
        absl::StrFormat("line %d, record %s: duplicate id; line %d has it too",
                        records_[i].line, records_[i].id, records_[first].line);
    if (!job.skip_invalid && repeats.size() > 1)
      repeats.erase(std::prev(repeats.end()));
  }
  for (const auto& [line, fault] : repeats)
    ABSL_RETURN_IF_ERROR(Skip(job, fault));
  DropRecords(
      [&](const Record& record) { return repeats.contains(record.line); });
  return absl::OkStatus();
}

std::vector<int64_t> ProteinSet::UsedProteins() const {
  std::vector<int64_t> used;
  used.reserve(records_.size());
  for (const Record& record : records_) used.push_back(record.protein);
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  return used;
}

absl::StatusOr<TokenIds> ProteinSet::Load(int64_t protein) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes,
                        spool_.Read(offsets_[protein], residues(protein)));
  TokenIds ids(bytes.size() + 2, kClsId);
  std::ranges::copy(bytes, ids.begin() + 1);
  ids.back() = kEosId;
  return ids;
}

void WarnOfDna(const Job& job, std::string_view first_id, int64_t count) {
  job.notify(absl::StrCat(
      "warning: record ", first_id,
      count > 1 ? absl::StrCat(" and ", count - 1, " more look") : " looks",
      " like DNA or RNA. ESM reads every letter as an amino acid, so translate "
      "first"));
}

}  // namespace esmark
