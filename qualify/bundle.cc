#include "qualify/bundle.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "engine/checkpoint/safetensors.h"
#include "report/analysis/results.h"
#include "report/exports/exports.h"
#include "report/pages/report.h"
#include "result/result_json.h"

namespace esmark::internal::qualify {
namespace {

constexpr char kJunitFile[] = "junit.xml";

std::string Prefix(const Result& result, const CaseRecord& record) {
  const auto subject =
      std::ranges::find(result.subjects, record.subject, &SubjectRecord::label);
  return absl::StrCat(subject - result.subjects.begin(), ":", record.id, ":");
}

}  // namespace

void Bundle::AddEvidence(const CaseRecord& record,
                         const conformance::Evidence& more) {
  for (const auto& [name, array] : more)
    evidence[Prefix(result, record) + name] = array;
}

conformance::Evidence Bundle::EvidenceOf(const CaseRecord& record) const {
  const std::string prefix = Prefix(result, record);
  conformance::Evidence found;
  for (auto it = evidence.lower_bound(prefix);
       it != evidence.end() && it->first.starts_with(prefix); ++it) {
    found[it->first.substr(prefix.size())] = it->second;
  }
  return found;
}

void RemoveBundle(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (const char* name :
       {report::kResultFile, kJunitFile, kReportFile, report::kEvidenceFile})
    std::filesystem::remove(folder / name, ignored);
}

void MarkUnfinished(const std::filesystem::path& folder) {
  RemoveBundle(folder);
  // If the folder is not writable, WriteBundle() reports that later.
  CreateFolder(folder).IgnoreError();
  WriteFileAtomically(folder / report::kUnfinishedFile,
                      "An esmark run started here, and has not finished.\n")
      .IgnoreError();
}

absl::Status WriteBundle(const Bundle& bundle,
                         const std::filesystem::path& folder) {
  std::map<std::string, std::string> files = bundle.logs;
  files[report::kEvidenceFile] = EncodeArrays(bundle.evidence);
  files[kJunitFile] = report::RenderJunit({&bundle.result, 1});
  files[kReportFile] = report::RenderHtml(bundle.result);

  const std::string result = SerializeResult(bundle.result);
  std::vector<FileContents> in_order;
  in_order.reserve(files.size() + 1);
  for (const auto& [name, contents] : files)
    in_order.push_back({folder / name, contents});
  in_order.push_back({folder / report::kResultFile, result});

  ABSL_RETURN_IF_ERROR(CreateFolder(folder));
  RemoveBundle(folder);
  absl::Status written = WriteFilesTogether(in_order);
  std::error_code ignored;
  std::filesystem::remove(folder / report::kUnfinishedFile, ignored);
  return written;
}

absl::StatusOr<Bundle> ReadBundle(const std::filesystem::path& path) {
  const std::filesystem::path file = report::ResultFileOf(path);
  Bundle bundle;
  ABSL_ASSIGN_OR_RETURN(bundle.result, report::ReadResult(file));
  ABSL_ASSIGN_OR_RETURN(bundle.evidence,
                        ReadArrays(file.parent_path() / report::kEvidenceFile));
  return bundle;
}

}  // namespace esmark::internal::qualify
