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

namespace esmark::jobs {

// A job's input, read and checked. Memory holds its ids. Its distinct proteins
// wait in a file, which is called the spool.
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
    int64_t protein = 0;   // In the order in which they first appear.
    size_t header_hash = 0;
  };

  enum class Spooling {
    kAtOnce,
    // Only Spool() does it, by reading the input again. That spares the disk
    // the proteins of the records that are dropped meanwhile.
    kLater,
  };

  // `spool` is emptied, and loses its name. A bad record is InvalidArgument,
  // unless the job skips those.
  static absl::StatusOr<ProteinSet> Read(const Job& job, WorkFile spool,
                                         Spooling spooling = Spooling::kAtOnce);

  // Makes the proteins of all records ready for Load(), unless they are.
  absl::Status Spool(const Job& job);

  // In the order of their ids.
  const std::vector<Record>& records() const { return records_; }

  // Removes the records that `drop` picks. Their proteins keep their numbers.
  void DropRecords(absl::FunctionRef<bool(const Record&)> drop) {
    std::erase_if(records_, drop);
  }

  // InvalidArgument if the input had records, and all were left out.
  absl::Status CheckAnyIsLeft(const Job& job) const;

  // The proteins that a record has, in order.
  std::vector<int64_t> UsedProteins() const;

  int residues(int64_t protein) const { return residues_[protein]; }
  absl::StatusOr<TokenIds> Load(int64_t protein);

  // Of the ids and residues, and not of how they were written.
  const std::string& sha256() const { return sha256_; }

 private:
  explicit ProteinSet(WorkFile spool) : spool_(std::move(spool)) {}

  absl::Status Scan(const Job& job, Spooling spooling);
  absl::Status DropRepeatedIds(const Job& job);

  WorkFile spool_;  // A byte for each residue.
  // By protein. One that is not in the spool has a negative offset.
  std::vector<int> residues_;
  std::vector<int64_t> offsets_;
  std::vector<Record> records_;
  bool input_is_empty_ = true;
  std::string sha256_;
};

// Gives one warning for each kind of record that may be no protein.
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

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_INPUT_PROTEIN_SET_H_
