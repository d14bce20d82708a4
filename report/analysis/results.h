// Stored results. A folder of them is the whole database.

#ifndef ESMARK_REPORT_ANALYSIS_RESULTS_H_
#define ESMARK_REPORT_ANALYSIS_RESULTS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

inline constexpr char kResultFile[] = "result.json";
inline constexpr char kEvidenceFile[] = "evidence.safetensors";
// A run writes this when it starts, and removes it when it ends.
inline constexpr char kUnfinishedFile[] = "unfinished.txt";
// Which may lie among results, and is none.
inline constexpr char kFleetFile[] = "fleet.json";

// Returns the results in `path`, if it is a folder of result folders or of JSON
// files, down to three levels. Folders that cannot be opened, and those of
// unfinished runs, count too. Otherwise
// `path` itself.
std::vector<std::filesystem::path> FindResults(
    const std::filesystem::path& path);

// `path` is a result folder or a result's file.
std::filesystem::path ResultFileOf(const std::filesystem::path& path);
// Unavailable for the folder of a run that was killed, or is still going.
absl::StatusOr<Result> ReadResult(const std::filesystem::path& path);

struct ResultSet {
  std::vector<Result> results;          // Oldest first.
  std::vector<std::string> unreadable;  // Each names its file and the cause.
  std::vector<std::string> unfinished;  // Those that are runs without an end.
};

// Reads all that FindResults() finds, each file once. Each path gives a result
// or an error at least.
ResultSet ReadResults(absl::Span<const std::string> paths);

// The same where leaving one out would change an answer, so that any unreadable
// file is InvalidArgument. Unfinished runs have no figures, and are passed
// over.
absl::StatusOr<std::vector<Result>> ReadAllResults(const std::string& path);

// When a run started. The Unix epoch if it does not say.
absl::Time StartOf(const Result& result);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_RESULTS_H_
