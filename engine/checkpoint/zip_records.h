#ifndef ESMARK_ENGINE_CHECKPOINT_ZIP_RECORDS_H_
#define ESMARK_ENGINE_CHECKPOINT_ZIP_RECORDS_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace esmark::internal {

// The bytes of each file in a zip archive, by its path in the archive.
using ZipRecords = absl::flat_hash_map<std::string, std::string_view>;

// Returns views into `archive`, whose files must be uncompressed. Nothing is
// ever decompressed, since a small archive could then fill the memory. Returns
// InvalidArgument if the archive is damaged, compressed or encrypted.
absl::StatusOr<ZipRecords> ListZipRecords(std::string_view archive);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_ZIP_RECORDS_H_
