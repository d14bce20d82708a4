#include "qualify/labels.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace esmark::internal::qualify {
namespace {

std::string WantedLabel(const RunRequest& request, size_t index,
                        const SubjectRecord& subject) {
  const std::vector<std::string>& peers = request.peer_labels;
  if (index == 0 && !request.label.empty()) return request.label;
  if (index > 0 && !peers.empty())
    return peers[std::min(index, peers.size()) - 1];
  if (!subject.program.starts_with("cmd:")) return subject.program;
  return subject.name.empty() ? "unnamed" : subject.name;
}

}  // namespace

void LabelSubjects(const RunRequest& request,
                   absl::Span<const std::string> programs, Result& result) {
  Labels by_number;
  std::set<std::string> taken;
  for (size_t i = 0; i < result.subjects.size(); ++i) {
    SubjectRecord& subject = result.subjects[i];
    subject.program = programs[i];
    std::string label = WantedLabel(request, i, subject);
    while (!taken.insert(label).second) absl::StrAppend(&label, " #", i + 1);
    by_number[subject.label] = label;
  }
  for (SubjectRecord& subject : result.subjects)
    subject.label = by_number[subject.label];
  for (CaseRecord& record : result.cases)
    record.subject = by_number[record.subject];
  for (BenchmarkRecord& record : result.benchmarks)
    record.subject = by_number[record.subject];
}

}  // namespace esmark::internal::qualify
