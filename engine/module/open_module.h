#ifndef ESMARK_ENGINE_MODULE_OPEN_MODULE_H_
#define ESMARK_ENGINE_MODULE_OPEN_MODULE_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/module/installation.h"
#include "engine/module/interface.h"

namespace esmark {

struct OpenedModule {
  void* handle = nullptr;  // For dlsym().
  const LibTorchModule* interface = nullptr;
};

bool HasModuleFor(const LibTorchInstallation& libtorch);

// Loads `libtorch`, and then the module for its release, and starts OpenMP.
// Neither is ever unloaded. Every failure is Unavailable.
absl::StatusOr<OpenedModule> OpenModule(const LibTorchInstallation& libtorch);

// A sentence on how to get a LibTorch that this program has a module for.
std::string AdviceToInstallTorch();

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODULE_OPEN_MODULE_H_
