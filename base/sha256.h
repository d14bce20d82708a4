#ifndef ESMARK_BASE_SHA256_H_
#define ESMARK_BASE_SHA256_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace esmark {

// Returns the SHA-256 of `bytes` in lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// The same for a file of any size.
absl::StatusOr<std::string> Sha256OfFile(const std::filesystem::path& path);

}  // namespace esmark

#endif  // ESMARK_BASE_SHA256_H_
