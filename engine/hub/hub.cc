#include "engine/hub/hub.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text/printable.h"
#include "engine/checkpoint/shard_index.h"
#include "engine/hub/pins.h"
#include "engine/models/published_shapes.h"

namespace esmark::internal {
namespace {

namespace fs = std::filesystem;

// Short names for models that are in neither ModelPins() nor PublishedShapes().
constexpr auto kOtherNames =
    std::to_array<std::pair<std::string_view, std::string_view>>({
        {"esm1b", "facebook/esm1b_t33_650M_UR50S"},
        {"esm1v", "facebook/esm1v_t33_650M_UR90S_1"},
    });

bool IsHubId(std::string_view model) {
  const std::vector<std::string_view> parts = absl::StrSplit(model, '/');
  return parts.size() == 2 && std::ranges::all_of(parts, [](auto part) {
           return !part.empty() && absl::ascii_isalnum(part.front()) &&
                  std::ranges::all_of(part, [](char c) {
                    return absl::ascii_isalnum(c) ||
                           absl::StrContains("-_.", c);
                  });
         });
}

// Returns the error for a fair-esm checkpoint, which suggests a hub id instead.
absl::Status FairEsmError(const fs::path& file) {
  std::string name(
      absl::StripSuffix(file.stem().string(), "-contact-regression"));
  const bool published =
      absl::StrContains(name, "_UR") && name.starts_with("esm");
  return absl::InvalidArgumentError(
      absl::StrCat(file.string(),
                   " looks like a checkpoint of fair-esm, which esmark does "
                   "not read; use the same model from the hub",
                   published ? ": facebook/" + name
                             : ", such as facebook/esm2_t33_650M_UR50D"));
}

absl::StatusOr<fs::path> ResolveFolder(const fs::path& path,
                                       ConfigCheck check) {
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    if (path.extension() == ".pt") return FairEsmError(path);
    if (path.extension() == ".pth") {
      return absl::InvalidArgumentError(absl::StrCat(
          path.string(),
          " has no config.json. Link it into a folder as pytorch_model.bin, "
          "beside a config.json as in docs/loading.md, and give that folder"));
    }
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(),
        " is a file; give the folder that holds config.json and the weights"));
  }
  if (!fs::exists(path / "config.json", error)) {
    for (const fs::path& file : fs::directory_iterator(path, error)) {
      if (file.extension() == ".pt") return FairEsmError(file);
    }
  }
  ABSL_RETURN_IF_ERROR(check(fs::absolute(path)));
  return fs::absolute(path);
}

absl::StatusOr<std::string> HubIdOf(const std::string& model) {
  if (IsHubId(model)) return model;
  std::vector<std::string_view> names;
  for (const ModelPin& pin : ModelPins()) names.push_back(pin.name);
  for (const PublishedShape& shape : PublishedShapes()) {
    if (absl::EqualsIgnoreCase(model, shape.name) ||
        IsNameInFairEsm(model, shape.repository))
      return std::string(shape.repository);
    if (FindPin(shape.name) == nullptr) names.push_back(shape.name);
  }
  for (const auto& [name, id] : kOtherNames) {
    if (absl::EqualsIgnoreCase(model, name) || IsNameInFairEsm(model, id))
      return std::string(id);
    names.push_back(name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("model \"", model,
                   "\" is not a folder, a hub id (owner/name), or one of ",
                   absl::StrJoin(names, ", ")));
}

// Returns the name of the first of kWeightFiles that is cached. If none is,
// downloads the first that the hub has.
absl::StatusOr<std::string> FetchFirstOfWeightFiles(
    const Repository& repository, const std::string& commit) {
  for (const std::string_view name : kWeightFiles) {
    if (repository.Has(commit, name)) return std::string(name);
  }
  absl::Status first_failure;
  for (const std::string_view name : kWeightFiles) {
    absl::Status status = repository.Fetch(commit, std::string(name));
    if (status.ok()) return std::string(name);
    if (!absl::IsNotFound(status)) return status;
    first_failure.Update(status);
  }
  return first_failure;
}

absl::Status FetchWeights(const Repository& repository,
                          const std::string& commit) {
  ABSL_ASSIGN_OR_RETURN(const std::string name,
                        FetchFirstOfWeightFiles(repository, commit));
  if (!IsShardIndex(name)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const ShardIndex index,
                        ReadShardIndex(repository.Snapshot(commit) / name));
  for (const auto& [shard, tensors] : index) {
    ABSL_RETURN_IF_ERROR(repository.Fetch(commit, shard));
  }
  return absl::OkStatus();
}

absl::StatusOr<fs::path> ResolvePinned(const ModelPin& pin,
                                       const HubOptions& options,
                                       ConfigCheck check) {
  const Repository repository(pin.repository, options);
  ABSL_RETURN_IF_ERROR(repository.Fetch(pin.revision, "config.json",
                                        pin.sha256.at("config.json")));
  ABSL_RETURN_IF_ERROR(check(repository.Snapshot(pin.revision)));
  for (const auto& [name, sha256] : pin.sha256) {
    ABSL_RETURN_IF_ERROR(repository.Fetch(pin.revision, name, sha256));
  }
  return repository.Snapshot(pin.revision);
}

// Fetches the files beside the weights that can change a model's output.
absl::Status FetchCompanions(const Repository& repository,
                             const std::string& commit) {
  const auto fetch_if_present = [&](const char* name) {
    const absl::Status status = repository.Fetch(commit, name);
    return absl::IsNotFound(status) ? absl::OkStatus() : status;
  };
  for (const char* name :
       {"vocab.txt", "modules.json", "adapter_config.json"}) {
    ABSL_RETURN_IF_ERROR(fetch_if_present(name));
  }
  if (!repository.Has(commit, "adapter_config.json")) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(fetch_if_present("adapter_model.safetensors"));
  return repository.Has(commit, "adapter_model.safetensors")
             ? absl::OkStatus()
             : fetch_if_present("adapter_model.bin");
}

absl::StatusOr<fs::path> FetchCommit(const Repository& repository,
                                     const std::string& commit,
                                     bool hub_answers, ConfigCheck check) {
  ABSL_RETURN_IF_ERROR(repository.Fetch(commit, "config.json"));
  if (hub_answers) {
    ABSL_RETURN_IF_ERROR(FetchCompanions(repository, commit));
  }
  ABSL_RETURN_IF_ERROR(check(repository.Snapshot(commit)));
  ABSL_RETURN_IF_ERROR(FetchWeights(repository, commit));
  return repository.Snapshot(commit);
}

// A mistyped path such as "runs/best" looks like a hub id, but may be private
// and so must not be sent to the hub. Returns InvalidArgument if the first part
// of `model` is a local folder.
absl::Status CheckIsNoMistypedPath(const std::string& model) {
  const fs::path parent = fs::path(model).parent_path();
  if (std::error_code error; !fs::is_directory(parent, error))
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "there is no folder ", model,
      ". If you mean a model of the hub, run this where there is no folder ",
      parent.string()));
}

absl::StatusOr<fs::path> ResolveLatest(const std::string& model,
                                       const HubOptions& options,
                                       ConfigCheck check) {
  ABSL_ASSIGN_OR_RETURN(const std::string id, HubIdOf(model));
  const Repository repository(id, options);
  const std::string cached = repository.CachedCommit();
  if (cached.empty()) {
    ABSL_RETURN_IF_ERROR(CheckIsNoMistypedPath(model));
  }
  const absl::StatusOr<std::string> latest = repository.LatestCommit(
      /*retry_when_busy=*/cached.empty() ||
      !repository.Has(cached, "config.json"));
  if (!latest.ok() && cached.empty()) return latest.status();
  const std::string commit = latest.value_or(cached);
  absl::StatusOr<fs::path> folder =
      FetchCommit(repository, commit, latest.ok(), check);
  if (folder.ok()) {
    if (commit != cached) repository.SetCachedCommit(commit);
    return folder;
  }
  if (cached.empty() || absl::IsCancelled(folder.status())) return folder;
  absl::StatusOr<fs::path> earlier =
      FetchCommit(repository, cached, /*hub_answers=*/false, check);
  if (!earlier.ok()) return folder;
  std::cerr << "warning: " << id
            << " could not be updated, so the cached revision is used: "
            << Printable(folder.status().message()) << "\n";
  return earlier;
}

}  // namespace

absl::StatusOr<fs::path> ResolveModel(const std::string& model,
                                      const HubOptions& options,
                                      ConfigCheck check) {
  const ModelPin* pin = FindPin(model);
  if (std::error_code error; pin == nullptr && fs::exists(model, error))
    return ResolveFolder(model, check);
  // A Git clone of a repository has the same name that fair-esm gives the
  // model, so such names are looked up only after local folders.
  if (pin == nullptr) pin = FindPin(HubIdOf(model).value_or(model));
  absl::StatusOr<fs::path> folder = pin != nullptr
                                        ? ResolvePinned(*pin, options, check)
                                        : ResolveLatest(model, options, check);
  return absl::IsNotFound(folder.status())
             ? absl::UnavailableError(folder.status().message())
             : folder;
}

}  // namespace esmark::internal
