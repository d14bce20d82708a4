#include "engine/jobs/job.h"

#include <filesystem>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/types/span.h"

namespace esmark {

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
  for (const std::filesystem::path& other : others) {
    if (other.empty() || other == "-" || whole(other).empty()) continue;
    for (const char* suffix : {"", ".draft", ".journal", ".spool"}) {
      if (whole(out.native() + suffix) == whole(other))
        return absl::InvalidArgumentError(
            other.string() + " is in use, and would be overwritten");
    }
  }
  return absl::OkStatus();
}

std::string ExtensionOf(const std::filesystem::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

bool IsPage(const std::filesystem::path& path) {
  return ExtensionOf(path) == ".html" || ExtensionOf(path) == ".htm";
}

}  // namespace esmark
