#include "engine/jobs/input/long_proteins.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace esmark::internal::jobs {

absl::Status ApplyLongPolicy(const Job& job, LongPolicy policy, int trained,
                             int limit, ProteinSet& proteins) {
  using Record = ProteinSet::Record;
  const auto is_long = [&](const Record& record) {
    return proteins.residues(record.protein) > trained;
  };
  std::vector<const Record*> long_ones;
  for (const Record& record : proteins.records()) {
    if (is_long(record)) long_ones.push_back(&record);
  }
  if (long_ones.empty()) return absl::OkStatus();
  std::ranges::sort(long_ones, {}, &Record::position);
  for (const Record* record : long_ones) {
    const int residues = proteins.residues(record->protein);
    const std::string place =
        absl::StrFormat("%s: it has %d residues", record->Place(job), residues);
    if (policy == LongPolicy::kWhole && residues > limit) {
      return absl::InvalidArgumentError(
          absl::StrFormat("%s: %s, and this model and command take at most %d "
                          "whole; choose another --long",
                          InputName(job), place, limit));
    }
    if (policy == LongPolicy::kSkip) job.notify("left out: " + place);
    if (policy == LongPolicy::kTruncate)
      job.notify(absl::StrCat("truncated to ", trained, ": ", place));
  }
  if (policy == LongPolicy::kWhole || policy == LongPolicy::kWindow) {
    job.notify(absl::StrFormat(
        "notice: record %s%s longer than the %d residues that the model was "
        "trained on, and will run %s",
        long_ones.front()->id,
        long_ones.size() > 1
            ? absl::StrCat(" and ", long_ones.size() - 1, " more are")
            : " is",
        trained,
        policy == LongPolicy::kWhole ? "whole; see --long" : "in windows"));
  }
  if (policy == LongPolicy::kSkip) proteins.DropRecords(is_long);
  return absl::OkStatus();
}

}  // namespace esmark::internal::jobs
