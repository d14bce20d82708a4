#include "engine/module/loader.h"

#include <dlfcn.h>

#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/environment.h"
#include "base/status.h"
#include "engine/module/module_files.h"
#include "engine/module/open_module.h"

namespace esmark::internal {
namespace {

class LibTorchLoader {
 public:
  static LibTorchLoader& Instance() {
    static absl::NoDestructor<LibTorchLoader> loader;
    return *loader;
  }

  absl::Status Select(const std::string& path) {
    const std::lock_guard lock(mutex_);
    if (path.empty() || path == selected_path_) return absl::OkStatus();
    absl::StatusOr<LibTorchInstallation> found = FindLibTorch(path);
    if (absl::IsInvalidArgument(found.status())) {
      return absl::InvalidArgumentError(
          absl::StrCat(found.status().message(),
                       ". Give a Python that has torch, its environment's "
                       "folder, or a LibTorch folder"));
    }
    if (opened_ && !(found.ok() && found->folder == opened_folder_)) {
      return absl::InvalidArgumentError(
          absl::StrCat("a process can hold only one LibTorch, and this one has "
                       "loaded that in ",
                       opened_folder_.string()));
    }
    selected_path_ = path;
    choices_.push_back(std::move(found));
    return absl::OkStatus();
  }

  void SetFallbackPython(const std::string& python) {
    const std::lock_guard lock(mutex_);
    python_ = python;
  }

  absl::StatusOr<const LibTorchInstallation*> Selected() {
    const std::lock_guard lock(mutex_);
    return SelectedLocked();
  }

  bool HasNone() {
    const std::lock_guard lock(mutex_);
    return selected_path_.empty() && !SelectedLocked().ok();
  }

  absl::StatusOr<OpenedModule> Load() {
    const std::lock_guard lock(mutex_);
    if (opened_) return *opened_;
    ABSL_ASSIGN_OR_RETURN(const LibTorchInstallation* libtorch,
                          SelectedLocked());
    ABSL_ASSIGN_OR_RETURN(const OpenedModule module, OpenModule(*libtorch));
    opened_ = module;
    opened_folder_ = libtorch->folder;
    return module;
  }

  const LibTorchModule* Loaded() {
    const std::lock_guard lock(mutex_);
    return opened_ ? opened_->interface : nullptr;
  }

 private:
  absl::StatusOr<const LibTorchInstallation*> SelectedLocked() {
    if (choices_.empty()) {
      const auto bundled = BundledLibTorchFolder();
      choices_.push_back(bundled ? FindLibTorchInFolder(*bundled)
                                 : FindLibTorch(python_));
      if (bundled && choices_.back().ok()) choices_.back()->is_bundled = true;
    }
    const absl::StatusOr<LibTorchInstallation>& choice = choices_.back();
    if (choice.ok()) return &*choice;
    return absl::UnavailableError(absl::StrCat("this needs LibTorch, but ",
                                               choice.status().message(), ". ",
                                               AdviceToInstallTorch()));
  }

  std::mutex mutex_;
  std::string python_ = GetEnv({"ESMARK_PYTHON"}).value_or("python3");
  std::string selected_path_;
  // The last element is the current choice. Earlier ones are kept because
  // callers may still point to them.
  std::deque<absl::StatusOr<LibTorchInstallation>> choices_;
  std::optional<OpenedModule> opened_;
  std::filesystem::path opened_folder_;
};

}  // namespace

absl::Status SelectLibTorch(const std::string& path) {
  return WithContext("EngineOptions::libtorch",
                     LibTorchLoader::Instance().Select(path));
}

void SetFallbackPython(const std::string& python) {
  LibTorchLoader::Instance().SetFallbackPython(python);
}

absl::StatusOr<const LibTorchInstallation*> SelectedLibTorch() {
  return LibTorchLoader::Instance().Selected();
}

bool LacksLibTorch() { return LibTorchLoader::Instance().HasNone(); }

absl::StatusOr<const LibTorchModule*> LoadLibTorch() {
  ABSL_ASSIGN_OR_RETURN(const OpenedModule module,
                        LibTorchLoader::Instance().Load());
  return module.interface;
}

const LibTorchModule* LoadedLibTorch() {
  return LibTorchLoader::Instance().Loaded();
}

absl::StatusOr<void*> FindModuleSymbol(const char* name) {
  ABSL_ASSIGN_OR_RETURN(const OpenedModule module,
                        LibTorchLoader::Instance().Load());
  if (void* symbol = dlsym(module.handle, name)) return symbol;
  return absl::InternalError(absl::StrCat("the LibTorch module has no ", name));
}

}  // namespace esmark::internal
