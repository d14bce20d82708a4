// Finds and reads stored results. There is no database other than a folder of
// them.

#ifndef ESMARK_REPORT_ANALYSIS_RESULTS_H_
#define ESMARK_REPORT_ANALYSIS_RESULTS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal::report {

inline constexpr char kResultFile[] = "result.json";
inline constexpr char kEvidenceFile[] = "evidence.safetensors";
// A run writes this when it starts, and removes it when it ends.
inline constexpr char kUnfinishedFile[] = "unfinished.txt";
// `esmark fleet` writes this. It may lie among results, but is not one.
inline constexpr char kFleetFile[] = "fleet.json";

// Returns the result folders and JSON files in `path`, down to three levels.
// Folders that cannot be opened, and those of unfinished runs, are included. If
// nothing is found, returns `path` itself.
std::vector<std::filesystem::path> FindResults(
    const std::filesystem::path& path);

// Returns the result.json in `path` if that is a folder, and otherwise `path`.
std::filesystem::path ResultFileOf(const std::filesystem::path& path);
// Reads a result folder or file. Returns Unavailable for the folder of a run
// that was killed or is still going.
absl::StatusOr<Result> ReadResult(const std::filesystem::path& path);

struct ResultSet {
  std::vector<Result> results;          // Oldest first.
  std::vector<std::string> unreadable;  // Each names its file and the cause.
  // The paths among `unreadable` whose runs have not finished.
  std::vector<std::string> unfinished;
};

// Reads everything that FindResults() finds, each file once. Every path yields
// at least one result or one error.
ResultSet ReadResults(absl::Span<const std::string> paths);

// Like ReadResults(), for callers whose answer would change if a result were
// left out. Returns InvalidArgument if any file is unreadable, or if there is
// no result. Unfinished runs have no figures, and are skipped.
absl::StatusOr<std::vector<Result>> ReadAllResults(const std::string& path);

// Returns when a run started, or the Unix epoch if it has no valid time.
absl::Time StartOf(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_RESULTS_H_
