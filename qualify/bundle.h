// Reads and writes bundles. A bundle is a run's result folder: everything that
// a vendor sends, and everything that `verify` needs.

#ifndef ESMARK_QUALIFY_BUNDLE_H_
#define ESMARK_QUALIFY_BUNDLE_H_

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "conformance/case.h"
#include "result/result.h"

namespace esmark::internal::qualify {

inline constexpr char kReportFile[] = "report.html";

struct Bundle {
  void AddEvidence(const CaseRecord& record, const conformance::Evidence& more);

  // Returns a case's evidence, which is empty if the case was never judged.
  conformance::Evidence EvidenceOf(const CaseRecord& record) const;

  Result result;
  Arrays evidence;  // Keyed by "SUBJECT'S INDEX:CASE ID:NAME".
  std::map<std::string, std::string> logs;  // By file name.
};

// Removes an old result and its evidence, which could be mistaken for those of
// a new run.
void RemoveBundle(const std::filesystem::path& folder);

// Calls RemoveBundle(), and leaves a marker file by which `verify` and `fleet`
// recognise a run that was killed.
void MarkUnfinished(const std::filesystem::path& folder);

// Writes `bundle` into `folder`. result.json is removed first and written last,
// so a folder that has it is complete.
absl::Status WriteBundle(const Bundle& bundle,
                         const std::filesystem::path& folder);

// Reads the bundle at `path`, which is a result folder or its result.json. Logs
// are not read.
absl::StatusOr<Bundle> ReadBundle(const std::filesystem::path& path);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_BUNDLE_H_
