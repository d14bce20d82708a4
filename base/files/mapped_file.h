#ifndef ESMARK_BASE_FILES_MAPPED_FILE_H_
#define ESMARK_BASE_FILES_MAPPED_FILE_H_

#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"

namespace esmark {

// A regular file, mapped read-only.
class MappedFile {
 public:
  // Anything but a readable regular file is InvalidArgument.
  static absl::StatusOr<std::shared_ptr<const MappedFile>> Open(
      const std::filesystem::path& path);

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Stops counting `part` of bytes() as this process's memory. It stays
  // readable.
  void Evict(std::string_view part) const;

 private:
  explicit MappedFile(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes_;
};

}  // namespace esmark

#endif  // ESMARK_BASE_FILES_MAPPED_FILE_H_
