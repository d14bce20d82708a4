#include "engine/hub/hub.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/sha256.h"
#include "engine/hub/http.h"
#include "engine/hub/pins.h"

namespace esmark {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxRedirects = 5;
constexpr size_t kSha1Digits = 40;
constexpr size_t kSha256Digits = 64;

// Hashes from the server become parts of paths, so they must be hashes.
bool IsHash(std::string_view text) {
  return (text.size() == kSha1Digits || text.size() == kSha256Digits) &&
         std::ranges::all_of(text, absl::ascii_isxdigit);
}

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

bool Exists(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

// One repository's part of the cache.
class Repository {
 public:
  Repository(std::string id, const HubOptions& options)
      : id_(std::move(id)),
        options_(options),
        folder_(fs::absolute(options.cache) /
                ("models--" + absl::StrReplaceAll(id_, {{"/", "--"}}))) {}

  fs::path Snapshot(const std::string& commit) const {
    return folder_ / "snapshots" / commit;
  }

  // Asks the hub which commit `main` is, or else remembers.
  absl::StatusOr<std::string> LatestCommit() const {
    const fs::path reference = folder_ / "refs/main";
    const absl::StatusOr<Metadata> remote = Describe("main", "config.json");
    if (!remote.ok()) {
      absl::StatusOr<std::string> known = ReadFile(reference);
      return known.ok() && IsHash(*known) ? known : remote.status();
    }
    // A read-only cache still serves.
    CreateFolder(reference.parent_path()).IgnoreError();
    WriteFileAtomically(reference, remote->commit).IgnoreError();
    return remote->commit;
  }

  // Puts `name` into the snapshot. `sha256` is empty if it is not pinned.
  absl::Status Fetch(const std::string& commit, const std::string& name,
                     std::string sha256) const {
    const fs::path link = Snapshot(commit) / name;
    if (Exists(link)) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(const Metadata remote, Describe(commit, name));
    if (sha256.empty() && remote.etag.size() == kSha256Digits) {
      sha256 = remote.etag;
    }
    ABSL_RETURN_IF_ERROR(FetchBlob(Url(commit, name), remote.etag, sha256));
    ABSL_RETURN_IF_ERROR(CreateFolder(link.parent_path()));
    // The link may be there already: dangling, or made by another process.
    std::error_code error;
    if (!Exists(link)) fs::remove(link, error);
    fs::create_symlink(fs::path("../../blobs") / remote.etag, link, error);
    if (Exists(link)) return absl::OkStatus();
    return absl::InternalError(
        absl::StrCat("cannot write ", link.string(), ": ", error.message()));
  }

 private:
  struct Metadata {
    std::string commit;
    std::string etag;
  };

  std::string Url(const std::string& revision, const std::string& name) const {
    return absl::StrCat(options_.endpoint, "/", id_, "/resolve/", revision, "/",
                        name);
  }

  absl::StatusOr<Metadata> Describe(const std::string& revision,
                                    const std::string& name) const {
    if (options_.offline) {
      return absl::UnavailableError(
          absl::StrCat(name, " of ", id_, " is not in ",
                       options_.cache.string(), ", and HF_HUB_OFFLINE is set"));
    }
    HttpReply reply = {.redirect = Url(revision, name)};
    // A renamed repository redirects within the hub. A redirect to elsewhere
    // leads to storage, and itself carries the metadata.
    for (int i = 0;
         i < kMaxRedirects && !reply.headers.contains("x-linked-etag") &&
         reply.redirect.starts_with(options_.endpoint + "/");
         ++i) {
      ABSL_ASSIGN_OR_RETURN(reply, HttpHead(reply.redirect, options_.token));
    }
    if (reply.status >= 400) {
      return absl::UnavailableError(absl::StrCat(
          options_.endpoint, " does not serve ", name, " of ", id_, " (HTTP ",
          reply.status, "); check the name, and HF_TOKEN if it is private"));
    }
    const std::string etag = absl::StrReplaceAll(
        reply.headers[reply.headers.contains("x-linked-etag") ? "x-linked-etag"
                                                              : "etag"],
        {{"W/", ""}, {"\"", ""}});
    const std::string& commit = reply.headers["x-repo-commit"];
    if (!IsHash(etag) || !IsHash(commit)) {
      return absl::UnavailableError(absl::StrCat(
          options_.endpoint, " gave no commit and hash for ", name));
    }
    return Metadata{commit, etag};
  }

  absl::Status FetchBlob(const std::string& url, const std::string& etag,
                         const std::string& sha256) const {
    const fs::path blob = folder_ / "blobs" / etag;
    const fs::path lock_path = folder_.parent_path() / ".locks" /
                               folder_.filename() / (etag + ".lock");
    ABSL_RETURN_IF_ERROR(CreateFolder(blob.parent_path()));
    ABSL_RETURN_IF_ERROR(CreateFolder(lock_path.parent_path()));
    // The lock only saves work: each process has a draft of its own.
    const int lock =
        open(lock_path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX);
    const fs::path draft =
        absl::StrCat(blob.string(), ".", gettid(), ".incomplete");
    const absl::Cleanup cleanup = [&] {
      unlink(draft.c_str());
      close(lock);
    };
    if (Exists(blob)) return absl::OkStatus();

    std::cerr << "Downloading " << url << "\n";
    ABSL_RETURN_IF_ERROR(HttpDownload(url, options_.token, draft));
    ABSL_ASSIGN_OR_RETURN(const std::string actual, Sha256OfFile(draft));
    if (!sha256.empty() && actual != sha256) {
      return absl::UnavailableError(absl::StrCat(url, " has sha256 ", actual,
                                                 ", but should have ", sha256));
    }
    if (std::rename(draft.c_str(), blob.c_str()) == 0) return absl::OkStatus();
    return absl::InternalError(absl::StrCat("cannot write ", blob.string(),
                                            ": ", std::strerror(errno)));
  }

  const std::string id_;
  const HubOptions& options_;
  const fs::path folder_;
};

}  // namespace

HubOptions HubOptions::FromEnvironment() {
  const fs::path user_cache =
      GetEnv({"XDG_CACHE_HOME"})
          .value_or(GetEnv({"HOME"}).value_or(".") + "/.cache");
  const fs::path home =
      GetEnv({"HF_HOME"}).value_or(user_cache / "huggingface");
  const std::string stored_token =
      ReadFile(GetEnv({"HF_TOKEN_PATH"}).value_or(home / "token")).value_or("");
  const std::string offline = absl::AsciiStrToUpper(
      GetEnv({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}).value_or(""));
  return {
      .cache = GetEnv({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"})
                   .value_or(home / "hub"),
      .endpoint = std::string(absl::StripSuffix(
          GetEnv({"HF_ENDPOINT"}).value_or("https://huggingface.co"), "/")),
      .token = std::string(absl::StripAsciiWhitespace(
          GetEnv({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"})
              .value_or(stored_token))),
      .offline = offline == "1" || offline == "ON" || offline == "YES" ||
                 offline == "TRUE",
  };
}

absl::StatusOr<fs::path> ResolveModel(const std::string& model,
                                      const HubOptions& options) {
  const ModelPin* known = FindPin(model);
  if (known == nullptr && Exists(model)) {
    std::error_code error;
    if (fs::is_directory(model, error)) return fs::absolute(model);
    return absl::InvalidArgumentError(
        absl::StrCat(model,
                     " is a file; give the folder that holds config.json and "
                     "model.safetensors"));
  }
  ModelPin pin = {.repository = model,
                  .sha256 = {{"config.json", ""}, {"model.safetensors", ""}}};
  if (known != nullptr) {
    pin = *known;
  } else if (!IsHubId(model)) {
    return absl::InvalidArgumentError(
        absl::StrCat("model \"", model,
                     "\" is not a folder, a hub id (owner/name), or one of ",
                     absl::StrJoin(ModelPins(), ", ",
                                   [](std::string* out, const ModelPin& each) {
                                     *out += each.name;
                                   })));
  }
  const Repository repository(pin.repository, options);
  if (pin.revision.empty()) {
    ABSL_ASSIGN_OR_RETURN(pin.revision, repository.LatestCommit());
  }
  for (const auto& [name, sha256] : pin.sha256) {
    ABSL_RETURN_IF_ERROR(repository.Fetch(pin.revision, name, sha256));
  }
  return repository.Snapshot(pin.revision);
}

}  // namespace esmark
