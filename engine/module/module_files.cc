#include "engine/module/module_files.h"

#include <dlfcn.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/process/system.h"
#include "esmark/libtorch_build.h"

namespace esmark::internal {
namespace {

constexpr std::string_view kModulePrefix = "esmark_libtorch_";
constexpr std::string_view kModuleSuffix = ".so";

// Returns the top folder of the unpacked release archive that this program runs
// from, if any. Code is loaded from that folder, so the checks are strict: a
// folder that merely lies near a copy of the program does not count.
std::optional<std::filesystem::path> ArchiveFolder() {
  // Under Python, the running program is the interpreter, and this code is in
  // the archive's libesmark.so.
  Dl_info own = {};
  dladdr(&kModulePrefix, &own);
  const std::filesystem::path library =
      own.dli_fname != nullptr ? own.dli_fname : "";
  const bool is_library = library.filename() == "libesmark.so";
  const std::filesystem::path file = is_library ? library : OwnProgram();
  std::filesystem::path top = file.parent_path().parent_path();
  const bool is_installed =
      is_library || (file.parent_path().filename() == "bin" &&
                     file.filename().string().starts_with("esmark"));
  if (std::error_code error; !is_installed || !std::filesystem::is_directory(
                                                  top / "lib/esmark", error))
    return std::nullopt;
  return top;
}

// Returns the folder of //libtorch's outputs, if this program runs from Bazel's
// output tree.
std::optional<std::filesystem::path> BazelModuleFolder() {
  for (std::filesystem::path bin = OwnProgram(); bin.has_relative_path();
       bin = bin.parent_path()) {
    // The outputs are under bazel-out/CONFIGURATION/bin.
    if (bin.parent_path().parent_path().filename() != "bazel-out") continue;
    const std::filesystem::path as_dependency =
        bin / "external/esmark/libtorch";
    std::error_code error;
    return std::filesystem::exists(as_dependency, error) ? as_dependency
                                                         : bin / "libtorch";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::filesystem::path> BundledLibTorchFolder() {
  std::filesystem::path folder =
      ArchiveFolder().value_or(ESMARK_LIBTORCH_FOLDER);
  std::error_code error;
  if (!std::filesystem::is_directory(folder / "include/torch", error))
    return std::nullopt;
  return folder;
}

std::optional<std::filesystem::path> ModuleFolder() {
  if (const auto archive = ArchiveFolder()) return *archive / "lib/esmark";
  return BazelModuleFolder();
}

std::map<std::string, std::filesystem::path> ModuleFiles() {
  std::map<std::string, std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(
           ModuleFolder().value_or(""), error)) {
    const std::string name = entry.path().filename();
    std::string_view release = name;
    if (absl::ConsumePrefix(&release, kModulePrefix) &&
        absl::ConsumeSuffix(&release, kModuleSuffix))
      files.emplace(release, entry.path());
  }
  return files;
}

std::string EmbeddedModuleRelease() { return ESMARK_LIBTORCH_RELEASE; }

std::string ModuleFileName(const std::string& release) {
  return absl::StrCat(kModulePrefix, release, kModuleSuffix);
}

}  // namespace esmark::internal
