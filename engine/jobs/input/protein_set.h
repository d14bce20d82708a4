#ifndef ESMARK_ENGINE_JOBS_INPUT_PROTEIN_SET_H_
#define ESMARK_ENGINE_JOBS_INPUT_PROTEIN_SET_H_

#include <cstddef>
#include <cstdint>
#include <map>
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

namespace esmark::internal::jobs {

// The validated input of a job. The records' ids are kept in memory. Each
// distinct protein is stored once in a temporary file, called the spool, and is
// referred to by its number.
class ProteinSet {
 public:
  struct Record {
    std::string Place(const Job& job) const {
      return PlaceInInput(job, file, line, id);
    }

    std::string id;
    int file = 0;
    int64_t line = 0;
    int64_t position = 0;  // Among the input's valid records, from 0.
    int64_t protein = 0;   // Numbered in order of first appearance.
    size_t header_hash = 0;
  };

  // When the proteins are written to the spool.
  enum class Spooling {
    kAtOnce,
    // Spool() writes them, by reading the input a second time. This saves the
    // disk space of the records that are dropped in between.
    kLater,
  };

  // Reads and validates the job's input. `spool` is truncated and unlinked.
  // Returns InvalidArgument for an invalid record, unless `job.skip_invalid` is
  // set.
  static absl::StatusOr<ProteinSet> Read(const Job& job, WorkFile spool,
                                         Spooling spooling = Spooling::kAtOnce);

  // Writes the remaining records' proteins to the spool, so that Load() can
  // read them. Does nothing if they are already there.
  absl::Status Spool(const Job& job);

  // Returns the records, sorted by id.
  const std::vector<Record>& records() const { return records_; }

  // Removes the records for which `drop` returns true. Proteins are not
  // renumbered.
  void DropRecords(absl::FunctionRef<bool(const Record&)> drop) {
    std::erase_if(records_, drop);
  }

  // Returns InvalidArgument if the input had records and all were dropped.
  absl::Status CheckAnyIsLeft(const Job& job) const;

  // Returns the sorted numbers of the proteins that some record still refers
  // to.
  std::vector<int64_t> UsedProteins() const;

  int residues(int64_t protein) const { return residues_[protein]; }
  absl::StatusOr<TokenIds> Load(int64_t protein);

  // Returns a hash of the input's ids and residues. Formatting, such as line
  // breaks, does not affect it.
  const std::string& sha256() const { return sha256_; }

 private:
  explicit ProteinSet(WorkFile spool) : spool_(std::move(spool)) {}

  absl::Status Scan(const Job& job, Spooling spooling);
  absl::Status DropRepeatedIds(const Job& job);

  WorkFile spool_;  // A byte for each residue.
  // These two are indexed by protein number. A protein that is not in the spool
  // has a negative offset.
  std::vector<int> residues_;
  std::vector<int64_t> offsets_;
  std::vector<Record> records_;
  bool input_is_empty_ = true;
  std::string sha256_;
};

// Collects the records that may not be proteins, such as DNA, and gives one
// warning for each kind.
class LookalikeWarnings {
 public:
  void Add(const std::string& id, const TokenIds& protein);
  void Notify(const Job& job) const;

 private:
  struct Found {
    std::string first_id;
    int64_t count = 0;
  };

  std::map<std::string_view, Found> by_kind_;
};

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_INPUT_PROTEIN_SET_H_
