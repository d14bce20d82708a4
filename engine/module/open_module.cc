#include "engine/module/open_module.h"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/process/system.h"
#include "engine/module/module_files.h"
#include "engine/module/nvidia_wheels.h"
#include "hw/binding.h"
#include "libtorch/embedded_module.h"
#include "libtorch/interface_digest.h"

namespace esmark::internal {
namespace {

std::set<std::string> ReleasesWithAModule() {
  std::set<std::string> releases = {EmbeddedModuleRelease()};
  for (const auto& [release, file] : ModuleFiles()) releases.insert(release);
  return releases;
}

std::string AdviceToBuildModule(const LibTorchInstallation& libtorch) {
  const std::string folder = libtorch.folder;
  const std::string file = ModuleFileName(libtorch.release);
  const auto modules = ModuleFolder();
  if (!modules) {
    return absl::StrCat("build this program with ESMARK_LIBTORCH=", folder);
  }
  return absl::StrCat("run `ESMARK_LIBTORCH=", folder,
                      " ./bazelw build //libtorch:module` in esmark's source, "
                      "and put ",
                      file, " in ", modules->string());
}

absl::Status NoModuleFor(const LibTorchInstallation& libtorch) {
  constexpr int kOldestMinor = 11;
  int minor = 0;
  const bool too_old = libtorch.release.starts_with("1.") ||
                       (libtorch.release.starts_with("2.") &&
                        absl::SimpleAtoi(libtorch.release.substr(2), &minor) &&
                        minor < kOldestMinor);
  if (too_old) {
    return absl::UnavailableError(
        absl::StrCat("this needs LibTorch, but its release ", libtorch.release,
                     " is too old. ", AdviceToInstallTorch()));
  }
  return absl::UnavailableError(absl::StrCat(
      "this needs LibTorch, but esmark has no module for its release ",
      libtorch.release, ". ", AdviceToInstallTorch(), ". To use ",
      libtorch.release, ", ", AdviceToBuildModule(libtorch)));
}

absl::Status CannotLoad(std::string_view what) {
  return absl::UnavailableError(
      absl::StrCat("cannot load ", what, ": ", dlerror()));
}

// LLVM's OpenMP runtime maps a file that is named after the process id. An
// earlier process with our id may have left it empty, if it was killed or its
// disk was full, and the runtime would then die of SIGBUS.
void RemoveEmptyOpenMpRegistration() {
  for (const char* folder : {"/dev/shm", "/tmp"}) {
    const std::filesystem::path file =
        absl::StrCat(folder, "/__KMP_REGISTERED_LIB_", getpid(), "_", getuid());
    std::error_code error;
    if (std::filesystem::file_size(file, error) == 0)
      std::filesystem::remove(file, error);
  }
}

// Loads LibTorch's libraries into the global symbol scope, where the module,
// which is not linked to any LibTorch, finds them. They are opened by full path
// and in dependency order, so that LD_LIBRARY_PATH cannot mix in part of
// another LibTorch. The last one brings in accelerator libraries such as
// libtorch_cuda.
absl::Status OpenLibTorch(const LibTorchInstallation& libtorch) {
  constexpr int kIfLoaded = RTLD_LAZY | RTLD_NOLOAD;
  const std::filesystem::path c10 = libtorch.Library("c10");
  if (void* other = dlopen(c10.filename().c_str(), kIfLoaded);
      other != nullptr && other != dlopen(c10.c_str(), kIfLoaded)) {
    return absl::UnavailableError(
        absl::StrCat("cannot load the LibTorch in ", libtorch.folder.string(),
                     ": this process already holds another"));
  }
  // Failures are ignored here. If LibTorch needs the library, loading LibTorch
  // fails below.
  for (const std::filesystem::path& library : NvidiaLibrariesOf(libtorch))
    dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  for (const char* name : {"c10", "torch_cpu", "torch"}) {
    if (dlopen(libtorch.Library(name).c_str(), RTLD_LAZY | RTLD_GLOBAL) ==
        nullptr)
      return CannotLoad("the LibTorch in " + libtorch.folder.string());
  }
  return absl::OkStatus();
}

// Opens the module for `release`. A module file takes precedence over the
// embedded module, since it may be a vendor's own build.
absl::StatusOr<void*> OpenModuleLibrary(const std::string& release) {
  const std::map<std::string, std::filesystem::path> files = ModuleFiles();
  std::filesystem::path path;
  if (files.contains(release)) {
    path = files.at(release);
  } else {
    ABSL_ASSIGN_OR_RETURN(
        path, WriteUnnamedFile(EmbeddedModule().at(ModuleFileName(release))));
  }
  if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return handle;
  return CannotLoad("the module for LibTorch " + release);
}

}  // namespace

bool HasModuleFor(const LibTorchInstallation& libtorch) {
  return ReleasesWithAModule().contains(libtorch.release);
}

absl::StatusOr<OpenedModule> OpenModule(const LibTorchInstallation& libtorch) {
  if (!HasModuleFor(libtorch)) return NoModuleFor(libtorch);
  // With settings such as OMP_PROC_BIND, OpenMP pins the thread that loads or
  // starts it to one core. Restore the affinity afterwards, or our own threads
  // would inherit it.
  const ScopedCpus restored;
  RemoveEmptyOpenMpRegistration();
  ABSL_RETURN_IF_ERROR(OpenLibTorch(libtorch));
  const auto rebuild = [&](std::string_view cause) {
    return absl::UnavailableError(absl::StrCat(cause, ". To build it anew, ",
                                               AdviceToBuildModule(libtorch)));
  };
  const absl::StatusOr<void*> handle = OpenModuleLibrary(libtorch.release);
  if (!handle.ok()) return rebuild(handle.status().message());

  const auto digest = reinterpret_cast<decltype(&EsmarkInterfaceDigest)>(
      dlsym(*handle, "EsmarkInterfaceDigest"));
  const auto entry = reinterpret_cast<decltype(&EsmarkLibTorchModule)>(
      dlsym(*handle, "EsmarkLibTorchModule"));
  if (digest == nullptr || entry == nullptr ||
      std::string_view(digest()) != ESMARK_INTERFACE_DIGEST) {
    return rebuild(ModuleFileName(libtorch.release) +
                   " was built for another version of esmark");
  }
  entry()->StartOpenMp();
  return OpenedModule{*handle, entry()};
}

std::string AdviceToInstallTorch() {
  const std::set<std::string> releases = ReleasesWithAModule();
  const std::vector<std::string> older(releases.begin(), --releases.end());
  const std::string& newest = *releases.rbegin();
  return absl::StrCat("Install torch ", absl::StrJoin(older, ", "),
                      older.empty() ? "" : " or ", newest,
                      ", as with `pip install 'torch==", newest,
                      ".*'`, and give that Python to EngineOptions::libtorch");
}

}  // namespace esmark::internal
