#ifndef ESMARK_BASE_SHA256_H_
#define ESMARK_BASE_SHA256_H_

#include <string>
#include <string_view>

namespace esmark {

// Returns the SHA-256 of `bytes` in lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// Returns the name that Git gives a file of `bytes`.
std::string GitBlobHash(std::string_view bytes);

}  // namespace esmark

#endif  // ESMARK_BASE_SHA256_H_
