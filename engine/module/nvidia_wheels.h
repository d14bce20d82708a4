#ifndef ESMARK_ENGINE_MODULE_NVIDIA_WHEELS_H_
#define ESMARK_ENGINE_MODULE_NVIDIA_WHEELS_H_

#include <filesystem>
#include <vector>

#include "engine/module/installation.h"

namespace esmark::internal {

// Returns the CUDA libraries that pip installed beside `libtorch`, each after
// its dependencies. The list is empty unless `libtorch` is a CUDA wheel.
//
// Python's `import torch` preloads these libraries by path, and esmark must
// too. Some of them open others by file name alone, and would otherwise find a
// system CUDA toolkit's copy, or nothing.
std::vector<std::filesystem::path> NvidiaLibrariesOf(
    const LibTorchInstallation& libtorch);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODULE_NVIDIA_WHEELS_H_
