#include "base/output_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"

namespace esmark {

absl::Status WriteOutput(const std::filesystem::path& path,
                         std::string_view contents) {
  std::error_code error;
  if (std::filesystem::is_other(path, error)) {
    if (std::ofstream(path, std::ios::binary) << contents << std::flush)
      return absl::OkStatus();
    return absl::InternalError(absl::StrCat("cannot write ", path.string(),
                                            ": ", std::strerror(errno)));
  }
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(path, error);
  return WriteFileAtomically(error ? path : target, contents);
}

}  // namespace esmark
