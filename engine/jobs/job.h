// What all jobs from file to file have in common.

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

namespace esmark::jobs {

// Is told warnings and notices. They may quote the user's files.
using Notify = std::function<void(std::string_view)>;

struct Job {
  // Plain or compressed. They count as one input. "-" is standard input.
  std::vector<std::filesystem::path> fastas;
  FastaOptions::Ids ids = FastaOptions::Ids::kWord;
  std::filesystem::path out;
  std::string model = "esm2-8m";
  EngineOptions engine;
  bool skip_invalid = false;
  bool quiet = false;  // Whether to show no progress.
  Notify notify = [](std::string_view) {};
};

// Of the work files beside an output.
inline constexpr char kJournalSuffix[] = ".journal";
inline constexpr char kSpoolSuffix[] = ".spool";

// What a summary or a page says of a job with EngineOptions::init_missing.
inline constexpr char kSeededRemark[] =
    "with any missing tensors seeded, and not trained";

// Loads the job's model, and passes on its warnings.
absl::StatusOr<Engine> LoadEngine(const Job& job);

// The name of the whole input in messages.
std::string InputName(const Job& job);

// Such as "line 3, record a". With several input files, it names the file too.
std::string PlaceInInput(const Job& job, int file, int64_t line,
                         const std::string& id = "");

// Lists an invalid record if the job skips those, and otherwise returns
// InvalidArgument. `fault` gives the record's place and the cause.
absl::Status SkipOrRefuse(const Job& job, const std::string& fault);

// Reads all input files in turn. The reader's own errors name the file.
absl::Status ForEachRecord(
    const Job& job,
    absl::FunctionRef<absl::Status(int file, FastaRecord&)> visit);

// The model as a summary names it.
std::string ModelName(const Job& job);

// InvalidArgument if writing `out`, or its work files, would destroy one of
// `others`.
absl::Status CheckNotOverwritten(
    const std::filesystem::path& out,
    absl::Span<const std::filesystem::path> others);

// In lower case, with its dot.
std::string ExtensionOf(const std::filesystem::path& path);

// A comma or a tab, as the extension of a table says.
absl::StatusOr<std::string_view> SeparatorOfTable(
    const std::filesystem::path& path);

bool IsPage(const std::filesystem::path& path);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_JOB_H_
