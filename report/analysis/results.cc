#include "report/analysis/results.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/status.h"
#include "result/result_json.h"

namespace esmark::internal::report {
namespace {

namespace fs = std::filesystem;

// This is enough for a layout such as history/run/node/device.
constexpr int kMaxDepth = 3;

bool IsUnfinished(const fs::path& folder) {
  std::error_code error;
  return !fs::exists(folder / kResultFile, error) &&
         (fs::exists(folder / kUnfinishedFile, error) ||
          fs::exists(folder / kEvidenceFile, error));
}

// Adds the results under `folder` to `found`. A folder that cannot be opened is
// added too, so that reading it reports an error: it may belong to the node
// that failed.
void Collect(const fs::path& folder, int depth, std::vector<fs::path>& found) {
  std::error_code error;
  if (fs::exists(folder / kResultFile, error) || error) {
    found.push_back(folder);
    return;
  }
  const size_t found_before = found.size();
  for (fs::directory_iterator entry(folder, error);
       depth < kMaxDepth && !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& each = entry->path();
    const std::string name = each.filename();
    if (name.starts_with('.') || name == kFleetFile || name == "lost+found")
      continue;
    if (std::error_code ignored; entry->is_directory(ignored)) {
      Collect(each, depth + 1, found);
    } else if (absl::EndsWithIgnoreCase(name, ".json") &&
               entry->is_regular_file(ignored)) {
      found.push_back(each);
    }
  }
  if ((error && depth < kMaxDepth) ||
      (found.size() == found_before && IsUnfinished(folder)))
    found.push_back(folder);
}

}  // namespace

std::vector<fs::path> FindResults(const fs::path& path) {
  std::vector<fs::path> found;
  Collect(path, 0, found);
  if (found.empty()) return {path};
  std::ranges::sort(found);
  return found;
}

fs::path ResultFileOf(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? path / kResultFile : path;
}

absl::StatusOr<Result> ReadResult(const fs::path& path) {
  const fs::path file = ResultFileOf(path);
  if (file.filename() == kResultFile && IsUnfinished(file.parent_path())) {
    return absl::UnavailableError(
        file.parent_path().string() +
        " holds a run that was killed, or has not finished yet");
  }
  if (std::error_code error;
      file != path && !fs::exists(file, error) && !error) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot read ", file.string(), ", and found no result up to ",
        kMaxDepth, " folders down"));
  }
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  return WithContext(file.string(), ParseResult(text));
}

ResultSet ReadResults(absl::Span<const std::string> paths) {
  ResultSet set;
  std::set<fs::path> seen;
  std::multimap<absl::Time, Result> by_start;
  for (const std::string& path : paths) {
    for (const fs::path& each : FindResults(path)) {
      std::error_code error;
      if (const fs::path file = fs::canonical(ResultFileOf(each), error);
          !error && !seen.insert(file).second)
        continue;
      absl::StatusOr<Result> result = ReadResult(each);
      if (result.ok() && !result->started.empty() &&
          StartOf(*result) == absl::UnixEpoch()) {
        result = absl::InvalidArgumentError(
            ResultFileOf(each).string() +
            ": \"started\" is not a time in RFC 3339");
      }
      if (result.ok()) {
        const absl::Time start = StartOf(*result);
        by_start.emplace(start, *std::move(result));
      } else {
        set.unreadable.emplace_back(result.status().message());
        if (absl::IsUnavailable(result.status()))
          set.unfinished.push_back(each);
      }
    }
  }
  for (auto& [start, result] : by_start)
    set.results.push_back(std::move(result));
  return set;
}

absl::StatusOr<std::vector<Result>> ReadAllResults(const std::string& path) {
  ResultSet set = ReadResults({path});
  if (set.unreadable.size() > set.unfinished.size() || set.results.empty())
    return absl::InvalidArgumentError(absl::StrJoin(set.unreadable, "; "));
  return std::move(set.results);
}

absl::Time StartOf(const Result& result) {
  absl::Time start;
  return absl::ParseTime(absl::RFC3339_full, result.started, &start, nullptr) &&
                 start > absl::UnixEpoch() && start < absl::InfiniteFuture()
             ? start
             : absl::UnixEpoch();
}

}  // namespace esmark::internal::report
