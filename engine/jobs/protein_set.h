#ifndef ESMARK_ENGINE_JOBS_PROTEIN_SET_H_
#define ESMARK_ENGINE_JOBS_PROTEIN_SET_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/work_file.h"
#include "engine/jobs/job.h"
#include "engine/text/tokenizer.h"

namespace esmark {

// A FASTA file, read once and checked. Memory holds its ids; its distinct
// proteins wait in a file.
class ProteinSet {
 public:
  struct Record {
    std::string id;
    int64_t line = 0;
    int64_t protein = 0;  // In the order in which they first appear.
  };

  // `spool` is emptied, and loses its name. A bad record is InvalidArgument,
  // unless the job skips those.
  static absl::StatusOr<ProteinSet> Read(const Job& job, WorkFile spool);

  // In the order of their ids.
  const std::vector<Record>& records() const { return records_; }

  // Removes the records that `drop` picks. Their proteins keep their numbers.
  void DropRecords(absl::FunctionRef<bool(const Record&)> drop) {
    std::erase_if(records_, drop);
  }

  // The proteins that a record has, in order.
  std::vector<int64_t> UsedProteins() const;

  int residues(int64_t protein) const {
    return static_cast<int>(offsets_[protein + 1] - offsets_[protein]);
  }
  absl::StatusOr<TokenIds> Load(int64_t protein);

  // Of the ids and residues, and not of how they were written.
  const std::string& sha256() const { return sha256_; }

 private:
  explicit ProteinSet(WorkFile spool) : spool_(std::move(spool)) {}

  absl::Status Scan(const Job& job);
  absl::Status DropRepeatedIds(const Job& job);

  WorkFile spool_;  // A byte for each residue.
  std::vector<int64_t> offsets_ = {0};
  std::vector<Record> records_;
  std::string sha256_;
};

// Warns that `count` records look like nucleotides.
void WarnOfDna(const Job& job, std::string_view first_id, int64_t count);

}  // namespace esmark

#endif  // ESMARK_ENGINE_JOBS_PROTEIN_SET_H_
