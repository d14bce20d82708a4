// Opens LibTorch and its module with dlopen(). Most callers should use
// loader.h, which does this once for the process.

#ifndef ESMARK_ENGINE_MODULE_OPEN_MODULE_H_
#define ESMARK_ENGINE_MODULE_OPEN_MODULE_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/module/installation.h"
#include "engine/module/interface.h"

namespace esmark::internal {

struct OpenedModule {
  void* handle = nullptr;  // For dlsym().
  const LibTorchModule* interface = nullptr;
};

bool HasModuleFor(const LibTorchInstallation& libtorch);

// Loads `libtorch` and the module for its release, and then starts OpenMP.
// Neither library is ever unloaded. Returns Unavailable on any failure.
absl::StatusOr<OpenedModule> OpenModule(const LibTorchInstallation& libtorch);

// Returns a sentence that tells the user how to install a LibTorch for which
// this program has a module.
std::string AdviceToInstallTorch();

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODULE_OPEN_MODULE_H_
