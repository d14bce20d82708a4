// Finds a LibTorch on the disk, without loading it.

#ifndef ESMARK_ENGINE_MODULE_INSTALLATION_H_
#define ESMARK_ENGINE_MODULE_INSTALLATION_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace esmark::internal {

struct LibTorchInstallation {
  // Returns the path of one of its shared libraries, such as "torch_cpu".
  std::filesystem::path Library(const std::string& name) const;

  std::filesystem::path folder;  // It holds lib/ and include/.
  std::string release;           // Such as "2.11", which chooses the module.
  std::string version;           // Such as "2.11.0+cu130", for the records.
  bool is_bundled = false;       // Whether it is the program's own default.
};

// Returns the installation in `folder`, which may be an unpacked LibTorch, the
// `torch` folder of a Python package, or a conda prefix. Returns Unavailable
// for any other folder.
absl::StatusOr<LibTorchInstallation> FindLibTorchInFolder(
    const std::filesystem::path& folder);

// Returns the installation at a path that a user gave. `path` may be a folder
// that FindLibTorchInFolder() accepts, its lib/ folder, a library in lib/, a
// Python interpreter, or a Python environment's folder. An interpreter is asked
// where its `torch` is, without importing it.
//
// Returns InvalidArgument if `path` does not exist or is some other kind of
// file, and Unavailable if the folder or interpreter has no LibTorch.
absl::StatusOr<LibTorchInstallation> FindLibTorch(const std::string& path);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODULE_INSTALLATION_H_
