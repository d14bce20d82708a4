#ifndef ESMARK_BASE_OUTPUT_FILE_H_
#define ESMARK_BASE_OUTPUT_FILE_H_

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"

namespace esmark {

// Writes to a path that the user named. A file is replaced whole, also behind a
// link. A pipe or a device is written to, and never replaced.
absl::Status WriteOutput(const std::filesystem::path& path,
                         std::string_view contents);

}  // namespace esmark

#endif  // ESMARK_BASE_OUTPUT_FILE_H_
