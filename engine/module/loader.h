// Chooses a LibTorch, and loads it and its module (see interface.h) on first
// use. A process can hold only one LibTorch, so the choice applies to the whole
// process. All functions are thread-safe.
//
// If there is no LibTorch, or no module for its release, the error is
// Unavailable and says what to install.

#ifndef ESMARK_ENGINE_MODULE_LOADER_H_
#define ESMARK_ENGINE_MODULE_LOADER_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/module/installation.h"
#include "engine/module/interface.h"

namespace esmark::internal {

// Chooses the LibTorch at `path`, which may be anything that FindLibTorch()
// accepts. Does nothing if `path` is empty. Returns InvalidArgument if it does
// not exist, or if another LibTorch is already loaded. If the folder or
// interpreter has no LibTorch, that error is deferred until one is needed.
absl::Status SelectLibTorch(const std::string& path);

// Sets the interpreter whose LibTorch is used if none was selected and none
// came with the program. The default is $ESMARK_PYTHON, or else python3.
void SetFallbackPython(const std::string& python);

// Finds the chosen LibTorch without loading it. The result is never freed.
absl::StatusOr<const LibTorchInstallation*> SelectedLibTorch();

// Returns true if no LibTorch was selected, and no default one can be found.
bool LacksLibTorch();

// Loads the chosen LibTorch and its module, for the rest of the process.
absl::StatusOr<const LibTorchModule*> LoadLibTorch();

// Returns the module if it is already loaded, and otherwise null.
const LibTorchModule* LoadedLibTorch();

// Loads the module, and returns the address of its symbol `name`. Returns
// Internal if there is no such symbol.
absl::StatusOr<void*> FindModuleSymbol(const char* name);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODULE_LOADER_H_
