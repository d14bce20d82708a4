// Locates the LibTorch modules and the LibTorch that came with this program.

#ifndef ESMARK_ENGINE_MODULE_MODULE_FILES_H_
#define ESMARK_ENGINE_MODULE_MODULE_FILES_H_

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace esmark::internal {

// Returns the folder of the LibTorch that came with this program, if it still
// exists. In a release archive, that is the archive's copy. Otherwise it is the
// one that the program was built with.
std::optional<std::filesystem::path> BundledLibTorchFolder();

// Returns the folder of this program's module files: lib/esmark in a release
// archive, or libtorch in Bazel's output tree. Returns nullopt if the program
// is in neither.
std::optional<std::filesystem::path> ModuleFolder();

// Returns the module files in ModuleFolder(), keyed by LibTorch release.
std::map<std::string, std::filesystem::path> ModuleFiles();

// Returns the LibTorch release that the program was built with. The module for
// that release is embedded in the program, so that the program works wherever
// it is copied.
std::string EmbeddedModuleRelease();

// Returns a name such as "esmark_libtorch_2.11.so".
std::string ModuleFileName(const std::string& release);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODULE_MODULE_FILES_H_
