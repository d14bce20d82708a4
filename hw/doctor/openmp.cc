#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "hw/doctor/findings.h"

namespace esmark::internal {
namespace {

// Returns whether `file` is a copy of `library`. Python wheels rename their
// copies, as in libgomp-a34b3233.so.1. A plain prefix match would also accept
// libomptarget and libompd, which are not runtimes.
bool IsNamed(const std::filesystem::path& file, std::string_view library) {
  const std::string name = file.filename();
  return name.starts_with(absl::StrCat(library, ".")) ||
         name.starts_with(absl::StrCat(library, "-"));
}

bool Binds(std::string_view name, const std::string& value) {
  if (value.empty()) return false;
  if (name == "OMP_PROC_BIND") return value != "false";
  if (name == "KMP_AFFINITY") {
    const std::set<std::string> words =
        absl::StrSplit(value, absl::ByAnyChar(", "));
    return !words.contains("reset") &&
           std::ranges::any_of(
               std::array{"compact", "scatter", "balanced", "explicit",
                          "logical", "physical"},
               [&](const char* type) { return words.contains(type); });
  }
  return name == "OMP_PLACES" || name == "GOMP_CPU_AFFINITY";
}

}  // namespace

std::optional<Finding> FindSeveralRuntimes(
    const std::set<std::filesystem::path>& mapped, std::string_view who) {
  std::vector<std::string> runtimes;
  bool has_llvm = false;
  bool has_intel = false;
  for (const std::filesystem::path& file : mapped) {
    const bool llvm = IsNamed(file, "libomp");
    const bool intel = IsNamed(file, "libiomp5");
    if (llvm || intel || IsNamed(file, "libgomp")) runtimes.push_back(file);
    has_llvm |= llvm;
    has_intel |= intel;
  }
  if (runtimes.size() < 2) return std::nullopt;
  // LLVM's and Intel's runtimes together are known to crash and to deadlock.
  // Other combinations often work.
  return Finding{
      "openmp-runtimes",
      has_llvm && has_intel ? Severity::kError : Severity::kWarning,
      absl::StrFormat("%s has loaded %d OpenMP runtimes: %s.", who,
                      runtimes.size(), absl::StrJoin(runtimes, ", ")),
      "The order of loading decides which one serves a library, and each keeps "
      "threads of its own. Take all libraries from one source, or set "
      "MKL_THREADING_LAYER=GNU."};
}

std::optional<Finding> FindBindingVariables(
    absl::Span<const std::string> variables, std::string_view who) {
  std::vector<std::string_view> binding;
  bool turned_off = false;
  for (const std::string& variable : variables) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(variable, absl::MaxSplits('=', 1));
    const std::string value =
        absl::AsciiStrToLower(absl::StripAsciiWhitespace(parts.second));
    if (Binds(parts.first, value)) binding.push_back(variable);
    turned_off |= parts.first == "OMP_PROC_BIND" && value == "false";
  }
  // Only KMP_AFFINITY, which LLVM's and Intel's runtimes read, overrides
  // OMP_PROC_BIND=false.
  if (turned_off)
    std::erase_if(binding, [](std::string_view each) {
      return !each.starts_with("KMP_");
    });
  if (binding.empty()) return std::nullopt;
  return Finding{
      "openmp-binding", Severity::kWarning,
      absl::StrCat(who, " has ", absl::StrJoin(binding, " and "),
                   ", so OpenMP binds the first thread to one core. Later "
                   "threads and children inherit that."),
      "Unset it, unless the program uses OpenMP's threads and no others."};
}

}  // namespace esmark::internal
