#include "report/pages/named_history.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/format.h"
#include "report/text/phrases.h"
#include "report/text/scope.h"

namespace esmark::internal::report {

NamedHistory::NamedHistory(absl::Span<const Result> results, double threshold)
    : results_(results), series_(MakeHistory(results, threshold)) {
  for (size_t run = 0; run < results.size(); ++run) {
    const std::vector<std::string> parts = PartsOfLine(results[run]);
    for (const std::string& part : std::set(parts.begin(), parts.end()))
      ++runs_with_part_[part];
    runs_by_job_[{absl::StrJoin(parts, ", "), DescribeScope(results[run])}]
        .push_back(run);
  }
}

bool NamedHistory::IsCommon(const std::string& part) const {
  return runs_with_part_.at(part) == results_.size();
}

std::string NamedHistory::CommonParts() const {
  std::vector<std::string> parts = PartsOfLine(results_.front());
  std::erase_if(parts,
                [&](const std::string& part) { return !IsCommon(part); });
  return absl::StrJoin(parts, ", ");
}

std::string NamedHistory::ShortName(size_t run, bool with_hardware) const {
  std::string name;
  for (const std::string& part : PartsOfLine(results_[run], with_hardware)) {
    if (name.empty() || !IsCommon(part))
      absl::StrAppend(&name, name.empty() ? "" : ", ", part);
  }
  return name;
}

std::string NamedHistory::ShortName(const Series& series,
                                    const Line& line) const {
  return ShortName(line.points.back().run,
                   /*with_hardware=*/series.kind != Series::Kind::kRatio);
}

std::string NamedHistory::Between(size_t before, size_t after) const {
  return absl::StrCat(LabelOfRun(results_[before]), "..",
                      LabelOfRun(results_[after]));
}

std::string LabelOfRun(const Result& result) {
  const std::string& commit = CommitOf(result);
  if (commit.size() == 40 && std::ranges::all_of(commit, absl::ascii_isxdigit))
    return commit.substr(0, 12);
  return commit.empty() ? result.started : commit;
}

std::string DescribeProblems(const Result& result) {
  std::vector<std::string> ids;
  for (const CaseRecord& record : result.cases) {
    if (record.failed() || record.missed())
      ids.push_back(IdWithSubject(result, record));
  }
  return FirstFew(ids);
}

std::string DescribeRatio(double ratio) {
  return absl::StrFormat("%.2fx %s", std::max(ratio, 1 / ratio),
                         ratio < 1 ? "slower" : "faster");
}

}  // namespace esmark::internal::report
