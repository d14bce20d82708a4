#include "engine/jobs/input/protein_set.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/sha256.h"
#include "engine/text/fasta.h"
#include "engine/text/lookalikes.h"

namespace esmark::internal::jobs {
namespace {

// Collects the errors in the input, to return them as one status. If the job
// skips invalid records, it reports each error as a notice instead.
class InputErrors {
 public:
  explicit InputErrors(const Job& job) : job_(job) {}

  void Add(const std::string& fault) {
    constexpr int64_t kMostNamed = 3;
    if (job_.skip_invalid) return job_.notify("left out: " + fault);
    if (++count_ <= kMostNamed) first_.push_back(fault);
  }

  int64_t count() const { return count_; }

  // `all_were_counted` is false if the reading stopped early.
  absl::Status ToStatus(std::string_view advice,
                        bool all_were_counted = true) const {
    if (count_ == 0) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(
        InputName(job_), ": ", absl::StrJoin(first_, ". Also "),
        count_ > 1
            ? absl::StrCat(". That makes ", all_were_counted ? "" : "at least ",
                           count_, " such records")
            : "",
        " (", advice, ")"));
  }

 private:
  const Job& job_;
  std::vector<std::string> first_;
  int64_t count_ = 0;
};

// The first half of a protein's SHA-256, which is still enough to rule out
// collisions.
using ProteinKey = std::array<char, 16>;

// Hashes the valid records of the input, in order.
class InputHasher {
 public:
  ProteinKey Add(std::string_view id, std::string_view residues) {
    Sha256Hasher hasher;
    hasher.Add(residues);
    ProteinKey key = {};
    hasher.Finish().copy(key.data(), key.size());
    whole_.Add(absl::StrCat(id, " ", std::string_view(key.data(), key.size())));
    return key;
  }

  std::string Finish() { return absl::BytesToHexString(whole_.Finish()); }

 private:
  Sha256Hasher whole_;
};

std::string ResidueBytes(const TokenIds& protein) {
  return {protein.begin() + 1, protein.end() - 1};
}

}  // namespace

absl::StatusOr<ProteinSet> ProteinSet::Read(const Job& job, WorkFile spool,
                                            Spooling spooling) {
  ABSL_RETURN_IF_ERROR(spool.Truncate(0));
  spool.Unlink();
  ProteinSet set(std::move(spool));
  ABSL_RETURN_IF_ERROR(set.Scan(job, spooling));
  ABSL_RETURN_IF_ERROR(set.DropRepeatedIds(job));
  if (set.input_is_empty_)
    job.notify(absl::StrCat("notice: ", InputName(job),
                            " has no record, so the output has none"));
  return set;
}

absl::Status ProteinSet::Scan(const Job& job, Spooling spooling) {
  constexpr int64_t kMostCountedFaults = 1000;
  constexpr char kAdvice[] = "--skip-invalid leaves such records out";
  absl::flat_hash_map<ProteinKey, int64_t> numbers;
  InputHasher hasher;
  LookalikeWarnings warnings;
  InputErrors errors(job);
  ABSL_RETURN_IF_ERROR(ForEachRecord(job, [&](int file, FastaRecord& record) {
    input_is_empty_ = false;
    if (!record.protein.ok()) {
      errors.Add(absl::StrCat(PlaceInInput(job, file, record.line, record.id),
                              ": ", record.protein.status().message()));
      // Stop early in these cases, since the rest may be a whole genome.
      return record.is_too_long || errors.count() == kMostCountedFaults
                 ? errors.ToStatus(kAdvice, /*all_were_counted=*/false)
                 : absl::OkStatus();
    }
    if (errors.count() > 0) return absl::OkStatus();
    warnings.Add(record.id, *record.protein);
    const std::string residues = ResidueBytes(*record.protein);
    const auto [entry, is_new] =
        numbers.try_emplace(hasher.Add(record.id, residues), numbers.size());
    records_.push_back({std::move(record.id), file, record.line,
                        std::ssize(records_), entry->second,
                        record.header_hash});
    if (!is_new) return absl::OkStatus();
    residues_.push_back(static_cast<int>(residues.size()));
    offsets_.push_back(spooling == Spooling::kLater ? -1 : spool_.size());
    return spooling == Spooling::kLater ? absl::OkStatus()
                                        : spool_.Append(residues);
  }));
  ABSL_RETURN_IF_ERROR(errors.ToStatus(kAdvice));
  warnings.Notify(job);
  sha256_ = hasher.Finish();
  return absl::OkStatus();
}

absl::Status ProteinSet::Spool(const Job& job) {
  absl::flat_hash_map<int64_t, int64_t> proteins_by_position;
  for (const Record& record : records_) {
    if (offsets_[record.protein] < 0)
      proteins_by_position[record.position] = record.protein;
  }
  if (proteins_by_position.empty()) return absl::OkStatus();
  InputHasher hasher;
  int64_t position = 0;
  ABSL_RETURN_IF_ERROR(ForEachRecord(job, [&](int /*file*/,
                                              FastaRecord& record) {
    if (!record.protein.ok()) return absl::OkStatus();
    const std::string residues = ResidueBytes(*record.protein);
    hasher.Add(record.id, residues);
    const auto wanted = proteins_by_position.find(position++);
    if (wanted == proteins_by_position.end() || offsets_[wanted->second] >= 0)
      return absl::OkStatus();
    offsets_[wanted->second] = spool_.size();
    return spool_.Append(residues);
  }));
  if (hasher.Finish() == sha256_) return absl::OkStatus();
  return absl::InvalidArgumentError(InputName(job) +
                                    " changed while it was read");
}

absl::Status ProteinSet::DropRepeatedIds(const Job& job) {
  std::ranges::sort(records_, {}, [](const Record& record) {
    return std::tie(record.id, record.position);
  });
  // Pairs each record that repeats an id with the first record that has that
  // id.
  std::vector<std::pair<const Record*, const Record*>> repeats;
  absl::flat_hash_set<size_t> headers;  // Of all records in `repeats`.
  bool headers_differ = true;
  for (size_t i = 0, first = 0; i < records_.size(); ++i) {
    if (records_[i].id != records_[first].id) first = i;
    if (i == first) continue;
    repeats.emplace_back(&records_[i], &records_[first]);
    headers.insert(records_[first].header_hash);
    headers_differ &= headers.insert(records_[i].header_hash).second;
  }
  std::ranges::sort(repeats, {},
                    [](const auto& each) { return each.first->position; });
  const char* advice =
      headers_differ
          ? "--ids header names records by their whole headers, which differ"
          : "--ids number names records by their place in the input";
  InputErrors errors(job);
  for (const auto& [repeat, first] : repeats) {
    errors.Add(absl::StrCat(repeat->Place(job), ": duplicate id; ",
                            PlaceInInput(job, first->file, first->line),
                            " has it too"));
  }
  ABSL_RETURN_IF_ERROR(errors.ToStatus(advice));
  if (!repeats.empty())
    job.notify(absl::StrCat("notice: those records could be kept: ", advice));
  records_.erase(std::ranges::unique(records_, {}, &Record::id).begin(),
                 records_.end());
  return absl::OkStatus();
}

absl::Status ProteinSet::CheckAnyIsLeft(const Job& job) const {
  if (input_is_empty_ || !records_.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(InputName(job) + ": no record is left");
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

void LookalikeWarnings::Add(const std::string& id, const TokenIds& protein) {
  const std::optional<std::string_view> kind = Lookalike(protein);
  if (kind && by_kind_[*kind].count++ == 0) by_kind_[*kind].first_id = id;
}

void LookalikeWarnings::Notify(const Job& job) const {
  for (const auto& [kind, found] : by_kind_) {
    job.notify(absl::StrCat(
        "warning: record ", found.first_id,
        found.count > 1 ? absl::StrCat(" and ", found.count - 1, " more look")
                        : " looks",
        " like ", kind));
  }
}

}  // namespace esmark::internal::jobs
