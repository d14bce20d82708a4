// Finds a LibTorch on the disk, without loading it.

#ifndef ESMARK_ENGINE_MODULE_INSTALLATION_H_
#define ESMARK_ENGINE_MODULE_INSTALLATION_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace esmark {

struct LibTorchInstallation {
  // The path of one of its shared libraries, such as "torch_cpu".
  std::filesystem::path Library(const std::string& name) const;

  std::filesystem::path folder;  // It holds lib/ and include/.
  std::string release;           // Such as "2.11", which chooses the module.
  std::string version;           // Such as "2.11.0+cu130", for the records.
  bool is_bundled = false;       // Whether it is the program's own default.
};

// `folder` is an unpacked LibTorch, the `torch` folder of a Python package, or
// a conda prefix. Anything else is Unavailable.
absl::StatusOr<LibTorchInstallation> FindLibTorchInFolder(
    const std::filesystem::path& folder);

// Takes what a user may name: such a folder, its lib/ or a library in that, a
// Python interpreter, or its environment's folder. Python is asked where its
// `torch` is, without importing it. A path that is none of those kinds, or does
// not exist, is InvalidArgument.
absl::StatusOr<LibTorchInstallation> FindLibTorch(const std::string& path);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODULE_INSTALLATION_H_
