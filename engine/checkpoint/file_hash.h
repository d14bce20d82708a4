// Computes the SHA-256 of a weight file. Hashing takes longer than loading the
// file, so the result can be cached.

#ifndef ESMARK_ENGINE_CHECKPOINT_FILE_HASH_H_
#define ESMARK_ENGINE_CHECKPOINT_FILE_HASH_H_

#include <filesystem>
#include <optional>
#include <string>

#include "base/files/mapped_file.h"

namespace esmark::internal {

// Reads the whole file, and returns its hash in lower-case hexadecimal.
std::string HashFile(const MappedFile& file);

// Like HashFile(), but stores the hash in the folder `cache`, and reuses it for
// as long as the file has the same inode, size, modification time and change
// time. If the cache is damaged or cannot be written, the file is just hashed
// again.
std::string HashFileWithCache(const MappedFile& file,
                              const std::filesystem::path& cache);

// Returns the folder hashes/ under $ESMARK_CACHE, $XDG_CACHE_HOME/esmark or
// ~/.cache/esmark, in that order of preference. Returns nullopt if neither
// variable nor $HOME is set.
std::optional<std::filesystem::path> DefaultHashCache();

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_FILE_HASH_H_
