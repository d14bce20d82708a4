#include "engine/module/nvidia_wheels.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace esmark::internal {
namespace {

constexpr std::array kNvidiaLibraries = {
    "cudart", "cublasLt", "cublas", "nvrtc-builtins", "nvrtc",    "nvJitLink",
    "cudnn",  "cupti",    "cufft",  "curand",         "cusparse", "nccl"};

}  // namespace

std::vector<std::filesystem::path> NvidiaLibrariesOf(
    const LibTorchInstallation& libtorch) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::exists(libtorch.Library("torch_cuda"), error)) return {};
  // From CUDA 13 on, most libraries are in one folder such as nvidia/cu13.
  // Another package may have installed those of another CUDA version, so the
  // folder that matches this build is searched first.
  std::vector<fs::path> files;
  for (const fs::path& wheel : fs::directory_iterator(
           libtorch.folder.parent_path() / "nvidia", error)) {
    const bool own =
        absl::StrContains(libtorch.version, "+" + wheel.filename().string());
    for (const fs::path& file : fs::directory_iterator(wheel / "lib", error))
      files.insert(own ? files.begin() : files.end(), file);
  }
  std::vector<fs::path> libraries;
  for (const char* name : kNvidiaLibraries) {
    const auto found = std::ranges::find_if(files, [&](const fs::path& file) {
      return file.filename().string().starts_with(
          absl::StrCat("lib", name, ".so."));
    });
    if (found != files.end()) libraries.push_back(*found);
  }
  return libraries;
}

}  // namespace esmark::internal
