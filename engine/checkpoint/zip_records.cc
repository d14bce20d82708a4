#include "engine/checkpoint/zip_records.h"

#include <cstdint>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "miniz/miniz.h"

namespace esmark::internal {

absl::StatusOr<ZipRecords> ListZipRecords(std::string_view archive) {
  const auto damaged = [] {
    return absl::InvalidArgumentError("the archive is truncated or damaged");
  };
  mz_zip_archive zip = {};
  if (!mz_zip_reader_init_mem(&zip, archive.data(), archive.size(),
                              MZ_ZIP_FLAG_DO_NOT_SORT_CENTRAL_DIRECTORY))
    return damaged();
  const absl::Cleanup closer = [&] { mz_zip_reader_end(&zip); };

  ZipRecords records;
  for (mz_uint i = 0; i < mz_zip_reader_get_num_files(&zip); ++i) {
    mz_zip_archive_file_stat entry;
    if (!mz_zip_reader_file_stat(&zip, i, &entry)) return damaged();
    if (entry.m_method != 0 || entry.m_is_encrypted) {
      return absl::InvalidArgumentError(
          "the archive is compressed or encrypted, so torch.save did not write "
          "it");
    }
    // miniz reveals the offset of a file's bytes only once an extraction has
    // started.
    mz_zip_reader_extract_iter_state* extraction =
        mz_zip_reader_extract_iter_new(&zip, i, /*flags=*/0);
    if (extraction == nullptr) return damaged();
    const uint64_t start = extraction->cur_file_ofs;
    mz_zip_reader_extract_iter_free(extraction);
    if (start > archive.size() || entry.m_uncomp_size > archive.size() - start)
      return damaged();
    const std::string_view bytes = archive.substr(start, entry.m_uncomp_size);
    if (!records.emplace(entry.m_filename, bytes).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("the archive has ", entry.m_filename, " twice"));
    }
  }
  return records;
}

}  // namespace esmark::internal
