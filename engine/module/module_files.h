// Where a program keeps its LibTorch modules, and its own LibTorch.

#ifndef ESMARK_ENGINE_MODULE_MODULE_FILES_H_
#define ESMARK_ENGINE_MODULE_MODULE_FILES_H_

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace esmark {

// The folder of the LibTorch that came with this program, if it is still there.
// That is the archive's own, or else the one that the program was built with.
std::optional<std::filesystem::path> BundledLibTorchFolder();

// The folder for this program's module files: lib/esmark in an archive, and
// libtorch in Bazel's output. A program that is in neither has none.
std::optional<std::filesystem::path> ModuleFolder();

// The module files in that folder, by their release of LibTorch.
std::map<std::string, std::filesystem::path> ModuleFiles();

// The release that the program was built with. Its module is also embedded in
// the program, so that a program works wherever it is copied.
std::string EmbeddedModuleRelease();

// Such as "esmark_libtorch_2.11.so".
std::string ModuleFileName(const std::string& release);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODULE_MODULE_FILES_H_
