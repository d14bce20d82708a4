#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "engine/jobs/formats/file_formats.h"
#include "highfive/H5File.hpp"
#include "highfive/H5Utility.hpp"

namespace esmark::internal::jobs {
namespace {

// HDF5 grows its cache with the number of datasets, to hundreds of megabytes.
constexpr size_t kCacheBytes = 1 << 20;

// File access properties that turn off HDF5's file locking and limit its
// caching. HDF5's lock would conflict with the one that we already hold on the
// temporary output file, and cluster file systems may not support locks.
struct LeanAccess {
  // NOLINTNEXTLINE(readability-identifier-naming): as HighFive calls it.
  static void apply(hid_t list) {
    H5Pset_file_locking(list, /*use_file_locking=*/false,
                        /*ignore_when_disabled=*/true);
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(list, &cache);
    cache.initial_size = cache.min_size = cache.max_size = kCacheBytes;
    H5Pset_mdc_config(list, &cache);
    // With buffering, a write error would not appear until the dataset closes.
    H5Pset_sieve_buf_size(list, 0);
  }
};

struct NoTimestamps {
  // NOLINTNEXTLINE(readability-identifier-naming): as HighFive calls it.
  static void apply(hid_t list) { H5Pset_obj_track_times(list, false); }
};

HighFive::FileAccessProps Access() {
  // This variable would override LeanAccess. HDF5 reads it on its first call.
  unsetenv("HDF5_USE_FILE_LOCKING");
  // At exit, HDF5 would try again to close a file on a full disk, and crash.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  HighFive::FileAccessProps access;
  access.add(LeanAccess());
  // Version 1.8 is the oldest format whose groups scale to millions of names.
  access.add(HighFive::FileVersionBounds(H5F_LIBVER_V18, H5F_LIBVER_V18));
  return access;
}

absl::Status Unwritable(const std::filesystem::path& path, const char* cause) {
  const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  return CannotWrite(path.native(), full ? std::strerror(errno) : cause);
}

absl::Status Write(const TensorSet& set, const std::filesystem::path& path) {
  const HighFive::FileAccessProps access = Access();
  HighFive::FileCreateProps file_creation;
  file_creation.add(NoTimestamps());
  HighFive::DataSetCreateProps creation;
  creation.add(NoTimestamps());

  // HighFive reports a failure to close an object only through its log.
  static thread_local bool broken;
  broken = false;
  HighFive::register_logging_callback(
      [](HighFive::LogSeverity severity, const auto&... /*message*/) {
        broken |= severity == HighFive::LogSeverity::Error;
      });
  // After a failed write, any HDF5 call may crash, including the one that
  // closes the file. So the file is closed only after it has been written in
  // full. Otherwise it is deliberately left open in this variable.
  static thread_local HighFive::File* file;
  file =
      new HighFive::File(path, HighFive::File::Truncate, file_creation, access);
  for (const auto& [name, value] : MetadataWithOrder(set, &NameInHdf5))
    file->createAttribute(name, value);
  for (size_t i = 0; i < set.size && !broken; ++i) {
    ABSL_ASSIGN_OR_RETURN(const std::string bytes, set.bytes(i));
    const std::vector<int64_t> shape = set.shape(i);
    file->createDataSet<float>(NameInHdf5(set.id(i)),
                               HighFive::DataSpace(shape.begin(), shape.end()),
                               creation)
        .write_raw(bytes.data(), HighFive::AtomicType<float>());
  }
  if (!broken) {
    file->flush();
    delete file;
  }
  return broken ? Unwritable(path, "HDF5 failed to close it")
                : absl::OkStatus();
}

absl::Status Unreadable(const std::filesystem::path& path,
                        const std::exception& error) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot read ", path.string(), " as HDF5: ", error.what()));
}

// Reads a dataset through the HDF5 library. This is needed when its bytes are
// not contiguous in the file, as after h5repack.
absl::StatusOr<std::string> ReadDataset(const std::filesystem::path& path,
                                        const std::string& name,
                                        size_t size) try {
  std::string bytes(size, '\0');
  HighFive::File(path, HighFive::File::ReadOnly, Access())
      .getDataSet(name)
      .read_raw(bytes.data(), HighFive::AtomicType<float>());
  return bytes;
} catch (const HighFive::Exception& error) {
  return Unreadable(path, error);
}

// Records each dataset's offset and then closes the file, because an open HDF5
// file takes 0.6 MB of memory. The values are read on demand.
absl::StatusOr<TensorSet> Open(const std::filesystem::path& path) {
  const auto closed = std::make_shared<ReopenedFile>(
      ReopenedFile{path, CurrentVersionOf(path).value_or(FileVersion())});
  const auto file = std::make_unique<HighFive::File>(
      path, HighFive::File::ReadOnly, Access());
  Metadata metadata;
  for (const std::string& name : file->listAttributeNames())
    file->getAttribute(name).read(metadata[name]);
  std::vector<StoredTensor> tensors;
  for (const std::string& name : file->listObjectNames()) {
    const HighFive::DataSet data = file->getDataSet(name);
    const std::vector<size_t> shape = data.getDimensions();
    const size_t size = data.getStorageSize();
    size_t needed = sizeof(float);
    bool overflows = false;
    for (const size_t dimension : shape)
      overflows |= __builtin_mul_overflow(needed, dimension, &needed);
    if (data.getDataType() != HighFive::AtomicType<float>() || overflows ||
        size != needed || size > file->getFileSize())
      return absl::InvalidArgumentError(absl::StrCat(
          path.string(), ": dataset ", name, " is not plain fp32"));
    const haddr_t offset = H5Dget_offset(data.getId());
    tensors.push_back({DecodeName(name),
                       {shape.begin(), shape.end()},
                       [closed, name, offset, size] {
                         return offset == HADDR_UNDEF
                                    ? ReadDataset(closed->path, name, size)
                                    : closed->Read(static_cast<int64_t>(offset),
                                                   static_cast<int64_t>(size));
                       }});
  }
  return SetOf(std::move(metadata), std::move(tensors));
}

}  // namespace

std::string NameInHdf5(std::string_view id) { return EncodeName(id, "/", "."); }

absl::Status WriteHdf5(const TensorSet& set, WorkFile& file) try {
  errno = 0;
  return Write(set, file.path());
} catch (const HighFive::Exception& error) {
  return Unwritable(file.path(), error.what());
}

absl::StatusOr<TensorSet> OpenHdf5(const std::filesystem::path& path) try {
  return Open(path);
} catch (const HighFive::Exception& error) {
  return Unreadable(path, error);
}

}  // namespace esmark::internal::jobs
