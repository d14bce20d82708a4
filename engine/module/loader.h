// Chooses a LibTorch, and loads it with its module when something first needs
// them. A process can hold only one LibTorch, so the choice is the whole
// process's. All functions are thread-safe.
//
// Where there is no LibTorch, or no module for its release, the error is
// Unavailable, and says what to install.

#ifndef ESMARK_ENGINE_MODULE_LOADER_H_
#define ESMARK_ENGINE_MODULE_LOADER_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/module/installation.h"
#include "engine/module/interface.h"

namespace esmark {

// Chooses the LibTorch at `path`, which is as for FindLibTorch(). Does nothing
// if `path` is empty. Returns InvalidArgument if it does not exist, or if
// another LibTorch is already loaded. That a folder or an interpreter has no
// LibTorch is reported only when one is needed.
absl::Status SelectLibTorch(const std::string& path);

// Without such a choice, the LibTorch is the one that came with the program, or
// else that of this interpreter. The default is $ESMARK_PYTHON, or python3.
void SetFallbackPython(const std::string& python);

// Finds the chosen LibTorch without loading it. The result is never freed.
absl::StatusOr<const LibTorchInstallation*> SelectedLibTorch();

// Whether no LibTorch was named, and none was found either.
bool LacksLibTorch();

// Loads the chosen LibTorch and its module, for the rest of the process.
absl::StatusOr<const LibTorchModule*> LoadLibTorch();

// Returns null unless LoadLibTorch() has succeeded.
const LibTorchModule* LoadedLibTorch();

// Loads the module, and returns another of its entry points.
absl::StatusOr<void*> FindModuleSymbol(const char* name);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODULE_LOADER_H_
