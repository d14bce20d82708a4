// The SHA-256 of a file of weights, which takes longer than loading it.

#ifndef ESMARK_ENGINE_CHECKPOINT_FILE_HASH_H_
#define ESMARK_ENGINE_CHECKPOINT_FILE_HASH_H_

#include <filesystem>
#include <optional>
#include <string>

#include "base/files/mapped_file.h"

namespace esmark {

// Reads the whole file. Returns lower-case hexadecimal.
std::string HashFile(const MappedFile& file);

// The same, but remembers the hash in `cache`, and trusts it for as long as the
// file has the same inode, size, modification time and change time. A cache
// that is damaged or cannot be written only costs time.
std::string HashFileWithCache(const MappedFile& file,
                              const std::filesystem::path& cache);

// hashes/ in $ESMARK_CACHE, $XDG_CACHE_HOME/esmark or ~/.cache/esmark.
std::optional<std::filesystem::path> DefaultHashCache();

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_FILE_HASH_H_
