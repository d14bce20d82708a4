#ifndef ESMARK_ENGINE_MODULE_NVIDIA_WHEELS_H_
#define ESMARK_ENGINE_MODULE_NVIDIA_WHEELS_H_

#include <filesystem>
#include <vector>

#include "engine/module/installation.h"

namespace esmark {

// Returns the CUDA libraries that pip installed beside `libtorch`, each after
// those that it needs. There are none for any other kind of LibTorch.
//
// Python's `import torch` loads them by their paths, and so must we. Some open
// others by their bare names, and would find an installed toolkit's or none.
std::vector<std::filesystem::path> NvidiaLibrariesOf(
    const LibTorchInstallation& libtorch);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODULE_NVIDIA_WHEELS_H_
