#include "engine/module/installation.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/files/file.h"
#include "base/process/spawn.h"
#include "base/process/system.h"

namespace esmark::internal {
namespace {

namespace fs = std::filesystem;

// A Python script that prints where torch is installed. Without its first line,
// a folder named torch in the working directory would hide the installed
// package.
constexpr char kPrintTorchFolder[] = R"(
import sys; sys.path = [each for each in sys.path if each]
import importlib.util
spec = importlib.util.find_spec("torch")
print("\ntorch:", spec.origin if spec and spec.origin else "")
)";

// Returns the rest of the first line of `text` that starts with `start`.
std::optional<std::string> RestOfLine(std::string_view text,
                                      std::string_view start) {
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::ConsumePrefix(&line, start))
      return std::string(absl::StripAsciiWhitespace(line));
  }
  return std::nullopt;
}

std::string ReadOrEmpty(const fs::path& path) {
  return ReadFile(path, /*max_bytes=*/1 << 20).value_or("");
}

// Returns "+cu130" or the like. A wheel and a LibTorch archive each have a file
// with their full version; conda's package has none.
std::string BuildTag(const fs::path& folder) {
  const std::string version =
      RestOfLine(ReadOrEmpty(folder / "version.py"), "__version__")
          .value_or(ReadOrEmpty(folder / "build-version"));
  const size_t plus = version.find('+');
  if (plus == std::string::npos) return "";
  return version.substr(plus, version.find_first_of("'\"\r\n", plus) - plus);
}

absl::StatusOr<LibTorchInstallation> FindLibTorchOfPython(
    const std::string& python) {
  ABSL_ASSIGN_OR_RETURN(const std::string output,
                        OutputOf({python, "-c", kPrintTorchFolder}));
  const std::optional<std::string> origin = RestOfLine(output, "torch:");
  if (!origin)
    return absl::InvalidArgumentError(python + " is not a Python interpreter");
  if (origin->empty()) return absl::UnavailableError(python + " has no torch");
  return FindLibTorchInFolder(fs::path(*origin).parent_path());
}

}  // namespace

fs::path LibTorchInstallation::Library(const std::string& name) const {
  return folder / "lib" / absl::StrCat("lib", name, kSharedLibrarySuffix);
}

absl::StatusOr<LibTorchInstallation> FindLibTorchInFolder(
    const fs::path& folder) {
  std::error_code error;
  LibTorchInstallation found = {fs::weakly_canonical(folder, error)};
  const fs::path library = fs::canonical(found.Library("torch_cpu"), error);
  if (error) {
    return absl::UnavailableError(
        absl::StrCat("there is no ", found.Library("torch_cpu").string()));
  }
  // conda's Python package has only symlinks to the libraries. Use the conda
  // prefix instead, since the libraries find their dependencies relative to
  // their real location.
  if (const fs::path prefix = library.parent_path().parent_path();
      fs::exists(prefix / "conda-meta", error))
    found.folder = prefix;

  // The location of the version header differs between releases.
  const fs::path headers = found.folder / "include/torch";
  const std::string macros =
      ReadOrEmpty(headers / "headeronly/version.h") +
      ReadOrEmpty(headers / "csrc/api/include/torch/version.h");
  const auto major = RestOfLine(macros, "#define TORCH_VERSION_MAJOR ");
  const auto minor = RestOfLine(macros, "#define TORCH_VERSION_MINOR ");
  const auto patch = RestOfLine(macros, "#define TORCH_VERSION_PATCH ");
  if (!major || !minor || !patch) {
    return absl::UnavailableError(
        absl::StrCat((headers / "headeronly/version.h").string(),
                     " is missing, or does not give LibTorch's version"));
  }
  found.release = absl::StrCat(*major, ".", *minor);
  found.version =
      absl::StrCat(found.release, ".", *patch, BuildTag(found.folder));
  return found;
}

absl::StatusOr<LibTorchInstallation> FindLibTorch(const std::string& path) {
  std::error_code error;
  // A bare name that is not in the working directory is a command on the PATH.
  if (!fs::exists(path, error)) return FindLibTorchOfPython(path);
  fs::path named = fs::absolute(path, error);
  if (named.extension() == kSharedLibrarySuffix) named = named.parent_path();
  if (!fs::is_directory(named, error)) return FindLibTorchOfPython(named);

  absl::StatusOr<LibTorchInstallation> found = FindLibTorchInFolder(named);
  if (found.ok()) return found;
  for (const char* python : {"bin/python", "python"}) {
    if (fs::is_regular_file(named / python, error))
      return FindLibTorchOfPython(named / python);
  }
  // The user may have named site-packages, or LibTorch's lib folder.
  if (fs::is_directory(named / "torch/lib", error))
    return FindLibTorchInFolder(named / "torch");
  if (fs::exists(named / absl::StrCat("libtorch_cpu", kSharedLibrarySuffix),
                 error))
    return FindLibTorchInFolder(named / "..");
  return found;
}

}  // namespace esmark::internal
