// The options and helpers that all jobs share. A job runs one protein task on
// FASTA files and writes the result to a file.

#ifndef ESMARK_ENGINE_JOBS_JOB_H_
#define ESMARK_ENGINE_JOBS_JOB_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/engine.h"
#include "engine/options.h"
#include "engine/text/fasta.h"

namespace esmark::internal::jobs {

// Receives warnings and notices. They may quote text from the user's files.
using Notify = std::function<void(std::string_view)>;

struct Job {
  // The FASTA files, plain or compressed, which are read as a single input. "-"
  // means standard input.
  std::vector<std::filesystem::path> fastas;
  FastaOptions::Ids ids = FastaOptions::Ids::kWord;
  std::filesystem::path out;
  std::string model = "esm2-8m";
  EngineOptions engine;
  bool skip_invalid = false;
  bool quiet = false;  // If true, progress is not shown.
  Notify notify = [](std::string_view) {};
};

// The suffixes of the temporary files that a job keeps next to its output.
inline constexpr char kJournalSuffix[] = ".journal";
inline constexpr char kSpoolSuffix[] = ".spool";

// The remark that a summary or an HTML page adds when the job uses
// EngineOptions::init_missing.
inline constexpr char kSeededRemark[] =
    "with any missing tensors seeded, and not trained";

// Loads the job's model, and sends any warnings to `job.notify`.
absl::StatusOr<Engine> LoadEngine(const Job& job);

// Returns the name that messages use for the job's input files as a whole.
std::string InputName(const Job& job);

// Returns a location for messages, such as "line 3, record a". If the job has
// several input files, the location includes the file's name.
std::string PlaceInInput(const Job& job, int file, int64_t line,
                         const std::string& id = "");

// Handles an invalid record: reports it as left out if `job.skip_invalid` is
// set, and otherwise returns InvalidArgument. `fault` gives the record's
// location and the cause.
absl::Status SkipOrRefuse(const Job& job, const std::string& fault);

// Calls `visit` on each record of each input file, in order. Errors from
// reading are prefixed with the file's name; errors from `visit` are not.
absl::Status ForEachRecord(
    const Job& job,
    absl::FunctionRef<absl::Status(int file, FastaRecord&)> visit);

// Returns the model's name for a summary, including its adapter if it has one.
std::string ModelName(const Job& job);

// Returns InvalidArgument if writing `out` or its temporary files would
// overwrite one of `others`.
absl::Status CheckNotOverwritten(
    const std::filesystem::path& out,
    absl::Span<const std::filesystem::path> others);

// Returns the extension in lower case, including its dot.
std::string ExtensionOf(const std::filesystem::path& path);

// Returns a comma or a tab, according to the extension of `path`. Returns
// InvalidArgument if the extension is not that of a table.
absl::StatusOr<std::string_view> SeparatorOfTable(
    const std::filesystem::path& path);

// Returns whether `path` has the extension of an HTML page.
bool IsPage(const std::filesystem::path& path);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_JOB_H_
