// A history's series and jobs, and the names that the dashboard gives them.

#ifndef ESMARK_REPORT_PAGES_NAMED_HISTORY_H_
#define ESMARK_REPORT_PAGES_NAMED_HISTORY_H_

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "report/analysis/history.h"
#include "result/result.h"

namespace esmark::internal::report {

// A run is an index into the results, which are oldest first and must outlive
// this.
class NamedHistory {
 public:
  // A line's full name and a scope. Verdicts are followed for each job, so that
  // a filtered pass does not hide the failure of a whole run.
  using Job = std::pair<std::string, std::string>;

  NamedHistory(absl::Span<const Result> results, double threshold);

  absl::Span<const Result> results() const { return results_; }
  const std::map<std::string, Series>& series() const { return series_; }
  const std::map<Job, std::vector<size_t>>& runs_by_job() const {
    return runs_by_job_;
  }

  // Returns the parts of a line's name that all runs share.
  std::string CommonParts() const;

  // Both return a line's name without those parts, except for the subject.
  std::string ShortName(size_t run, bool with_hardware = true) const;
  std::string ShortName(const Series& series, const Line& line) const;

  // Returns a range of commits, as git writes it.
  std::string Between(size_t before, size_t after) const;

 private:
  bool IsCommon(const std::string& part) const;

  const absl::Span<const Result> results_;
  const std::map<std::string, Series> series_;
  std::map<Job, std::vector<size_t>> runs_by_job_;
  std::map<std::string, size_t> runs_with_part_;
};

// Names a run by its commit, or else by its time.
std::string LabelOfRun(const Result& result);

// Names the first few cases that failed, or were required and did not run.
std::string DescribeProblems(const Result& result);

// Such as "1.25x slower", for a ratio of speeds of 0.8.
std::string DescribeRatio(double ratio);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_NAMED_HISTORY_H_
