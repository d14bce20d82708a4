#include "engine/jobs/job.h"

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/types/span.h"
#include "base/files/work_file.h"

namespace esmark {

absl::StatusOr<Engine> LoadEngine(const Job& job) {
  ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load(job.model, job.engine));
  for (const std::string& warning : engine.report().warnings)
    job.notify("warning: " + warning);
  return engine;
}

std::string InputName(const Job& job) {
  return job.fasta == "-" ? "standard input" : job.fasta.string();
}

absl::Status CheckSpares(const std::filesystem::path& out,
                         absl::Span<const std::filesystem::path> others) {
  std::error_code error;
  const auto whole = [&](const std::filesystem::path& path) {
    return std::filesystem::weakly_canonical(
        std::filesystem::absolute(path, error), error);
  };
  std::set<std::filesystem::path> written;
  for (const char* suffix :
       {"", WorkFile::kDraftSuffix, kJournalSuffix, kSpoolSuffix})
    written.insert(whole(out.native() + suffix));
  written.erase("");  // What could not be resolved.
  for (const std::filesystem::path& other : others) {
    if (!other.empty() && other != "-" && written.contains(whole(other)))
      return absl::InvalidArgumentError(
          other.string() + " would be overwritten, but this job needs it");
  }
  return absl::OkStatus();
}

std::string ExtensionOf(const std::filesystem::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

absl::StatusOr<std::string_view> SeparatorOfTable(
    const std::filesystem::path& path) {
  const std::string extension = ExtensionOf(path);
  if (extension == ".tsv" || extension == ".tab") return "\t";
  if (extension.empty() || extension == ".csv" || extension == ".txt")
    return ",";
  return absl::InvalidArgumentError(path.string() +
                                    " must end in .csv or .tsv");
}

bool IsPage(const std::filesystem::path& path) {
  return ExtensionOf(path) == ".html" || ExtensionOf(path) == ".htm";
}

}  // namespace esmark
