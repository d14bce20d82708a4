// What all jobs from file to file have in common.

#ifndef ESMARK_ENGINE_JOBS_JOB_H_
#define ESMARK_ENGINE_JOBS_JOB_H_

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/engine.h"
#include "engine/options.h"

namespace esmark {

// Is told warnings and notices. They may quote the user's files.
using Notify = std::function<void(std::string_view)>;

struct Job {
  std::filesystem::path fasta;  // Plain or gzipped. "-" is standard input.
  std::filesystem::path out;
  std::string model = "esm2-8m";
  EngineOptions engine;
  bool skip_invalid = false;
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

// The name of `job.fasta` in messages.
std::string InputName(const Job& job);

// InvalidArgument if writing `out`, or its work files, would destroy one of
// `others`.
absl::Status CheckSpares(const std::filesystem::path& out,
                         absl::Span<const std::filesystem::path> others);

// In lower case, with its dot.
std::string ExtensionOf(const std::filesystem::path& path);

// A comma or a tab, as the extension of a table says.
absl::StatusOr<std::string_view> SeparatorOfTable(
    const std::filesystem::path& path);

bool IsPage(const std::filesystem::path& path);

}  // namespace esmark

#endif  // ESMARK_ENGINE_JOBS_JOB_H_
