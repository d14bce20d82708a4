#include "engine/jobs/job.h"

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/files/work_file.h"
#include "base/status.h"

namespace esmark::internal::jobs {
namespace {

std::string NameOfFile(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

}  // namespace

absl::StatusOr<Engine> LoadEngine(const Job& job) {
  ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load(job.model, job.engine));
  for (const std::string& warning : engine.report().warnings)
    job.notify("warning: " + warning);
  return engine;
}

std::string InputName(const Job& job) {
  const std::string first = NameOfFile(job.fastas.front());
  return job.fastas.size() == 1
             ? first
             : absl::StrCat(first, " and ", job.fastas.size() - 1, " more");
}

std::string PlaceInInput(const Job& job, int file, int64_t line,
                         const std::string& id) {
  const std::string place = FastaRecord{id, line, TokenIds()}.Place();
  return job.fastas.size() == 1
             ? place
             : absl::StrCat(NameOfFile(job.fastas[file]), ", ", place);
}

absl::Status SkipOrRefuse(const Job& job, const std::string& fault) {
  if (!job.skip_invalid)
    return absl::InvalidArgumentError(
        absl::StrCat(InputName(job), ": ", fault));
  job.notify("left out: " + fault);
  return absl::OkStatus();
}

absl::Status ForEachRecord(
    const Job& job,
    absl::FunctionRef<absl::Status(int file, FastaRecord&)> visit) {
  int64_t records = 0;
  for (int file = 0; file < std::ssize(job.fastas); ++file) {
    absl::Status visited;
    const absl::Status read = ReadFasta(job.fastas[file],
                                        [&](FastaRecord& record) {
                                          ++records;
                                          return visited = visit(file, record);
                                        },
                                        {.ids = job.ids,
                                         .first_number = records + 1,
                                         .may_be_empty = job.skip_invalid});
    ABSL_RETURN_IF_ERROR(visited);
    ABSL_RETURN_IF_ERROR(WithContext(NameOfFile(job.fastas[file]), read));
  }
  return absl::OkStatus();
}

std::string ModelName(const Job& job) {
  const std::string& adapter = job.engine.adapter;
  return adapter.empty() || adapter == job.model
             ? job.model
             : absl::StrCat(job.model, " with ", adapter);
}

absl::Status CheckNotOverwritten(
    const std::filesystem::path& out,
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
  written.erase("");  // A path that could not be resolved is empty.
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

}  // namespace esmark::internal::jobs
