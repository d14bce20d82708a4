#include "engine/hub/repository.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <initializer_list>
#include <iostream>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/files/file.h"
#include "base/files/mapped_file.h"
#include "base/process/environment.h"
#include "base/process/interrupt.h"
#include "base/sha256.h"
#include "base/status.h"
#include "base/text/printable.h"
#include "engine/hub/http.h"

namespace esmark::internal {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxRedirects = 5;
constexpr size_t kSha1Digits = 40;
constexpr size_t kSha256Digits = 64;

// Hashes from the server become parts of paths, so they must be validated.
bool IsHash(std::string_view text) {
  return (text.size() == kSha1Digits || text.size() == kSha256Digits) &&
         std::ranges::all_of(text, absl::ascii_isxdigit);
}

bool Exists(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

int SecondsFrom(const char* variable, int fallback) {
  int seconds = 0;
  return absl::SimpleAtoi(GetEnv({variable}).value_or(""), &seconds) &&
                 seconds > 0
             ? seconds
             : fallback;
}

bool IsOn(std::initializer_list<const char*> variables) {
  const std::string value =
      absl::AsciiStrToUpper(GetEnv(variables).value_or(""));
  return value == "1" || value == "ON" || value == "YES" || value == "TRUE";
}

// Returns the path in the first of `variables` that is set, or `fallback`.
// Expands a leading ~, since no shell has done so if the value comes from a
// YAML file or a Dockerfile.
fs::path PathFrom(std::initializer_list<const char*> variables,
                  const fs::path& fallback) {
  const std::string path = GetEnv(variables).value_or(fallback);
  return path.starts_with("~/")
             ? GetEnv({"HOME"}).value_or(".") + path.substr(1)
             : path;
}

// Renames the partial file of an interrupted download of `blob` to `draft`, so
// that it can be resumed, and returns whether there was one. Each process
// writes under a name of its own, since some file systems ignore locks.
bool AdoptDraft(const fs::path& blob, const fs::path& draft) {
  std::error_code error;
  for (const fs::path& file :
       fs::directory_iterator(blob.parent_path(), error)) {
    if (file.extension() == ".incomplete" &&
        file.stem().stem() == blob.filename() &&
        std::rename(file.c_str(), draft.c_str()) == 0)
      return true;
  }
  return false;
}

// Returns the hub's error message as " (it says: ...)", or "" if it gave none.
std::string HubMessage(const HttpReply& reply) {
  const auto message = reply.headers.find("x-error-message");
  if (message == reply.headers.end()) return "";
  return absl::StrCat(" (it says: ", Printable(message->second.substr(0, 300)),
                      ")");
}

// Waits for an exclusive lock. Returns false if the file system has no locks.
absl::StatusOr<bool> AwaitLock(int descriptor, const fs::path& path) {
  for (bool told = false; flock(descriptor, LOCK_EX | LOCK_NB) != 0;
       told = true) {
    if (errno != EWOULDBLOCK) return false;
    if (!told)
      std::cerr << "Waiting for the other process that holds " << path.string()
                << "\n";
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    absl::SleepFor(absl::Milliseconds(50));
  }
  return true;
}

// Deletes the file and returns Unavailable if its hash is not `expected`. The
// hub identifies large files by their SHA-256, and small ones by their Git blob
// hash.
absl::Status CheckHash(const fs::path& path, const std::string& url,
                       const std::string& expected) {
  ABSL_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(path));
  const std::string actual = expected.size() == kSha1Digits
                                 ? GitBlobHash(file->bytes())
                                 : Sha256(file->bytes());
  if (absl::EqualsIgnoreCase(actual, expected)) return absl::OkStatus();
  unlink(path.c_str());
  return absl::UnavailableError(
      absl::StrCat(url, " has hash ", actual, ", but should have ", expected));
}

}  // namespace

HubOptions HubOptions::FromEnvironment() {
  const fs::path home = PathFrom(
      {"HF_HOME"}, PathFrom({"XDG_CACHE_HOME"}, "~/.cache") / "huggingface");
  const std::string stored_token =
      ReadFile(PathFrom({"HF_TOKEN_PATH"}, home / "token")).value_or("");
  HubOptions options = {
      .cache =
          PathFrom({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub"),
      .endpoint = std::string(absl::StripSuffix(
          GetEnv({"HF_ENDPOINT"}).value_or("https://huggingface.co"), "/")),
      .token = std::string(absl::StripAsciiWhitespace(
          GetEnv({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"})
              .value_or(stored_token))),
      .offline = IsOn({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}),
  };
  if (IsOn({"HF_HUB_DISABLE_IMPLICIT_TOKEN"})) options.token.clear();
  options.metadata_seconds =
      SecondsFrom("HF_HUB_ETAG_TIMEOUT", options.metadata_seconds);
  options.download_seconds =
      SecondsFrom("HF_HUB_DOWNLOAD_TIMEOUT", options.download_seconds);
  return options;
}

Repository::Repository(std::string id, const HubOptions& options)
    : id_(std::move(id)),
      options_(options),
      folder_(fs::absolute(options.cache) /
              ("models--" + absl::StrReplaceAll(id_, {{"/", "--"}}))),
      token_(options.token) {}

bool Repository::Has(const std::string& commit, std::string_view name) const {
  return Exists(Snapshot(commit) / name);
}

std::string Repository::CachedCommit() const {
  std::string commit = ReadFile(folder_ / "refs/main").value_or("");
  return IsHash(commit) ? commit : "";
}

void Repository::SetCachedCommit(const std::string& commit) const {
  // Errors are ignored, because a read-only cache is still usable.
  CreateFolder(folder_ / "refs").IgnoreError();
  WriteFileAtomically(folder_ / "refs/main", commit).IgnoreError();
}

absl::StatusOr<std::string> Repository::LatestCommit(
    bool retry_when_busy) const {
  ABSL_ASSIGN_OR_RETURN(const Metadata remote,
                        Describe("main", "config.json", retry_when_busy));
  return remote.commit;
}

absl::StatusOr<HttpReply> Repository::HeadOf(const std::string& url,
                                             bool retry_when_busy) const {
  ABSL_ASSIGN_OR_RETURN(
      HttpReply reply,
      HttpHead({url, token_, options_.metadata_seconds, retry_when_busy}));
  if (reply.status != 401 || token_.empty()) return reply;
  // The hub rejects an expired token even for a public model.
  ABSL_ASSIGN_OR_RETURN(
      HttpReply anonymous,
      HttpHead({url, "", options_.metadata_seconds, retry_when_busy}));
  if (anonymous.status >= 400) return reply;
  std::cerr << "warning: the hub rejects your token" << HubMessage(reply)
            << ", so it is not used\n";
  token_.clear();
  return anonymous;
}

absl::Status Repository::Fetch(const std::string& commit,
                               const std::string& name,
                               const std::string& sha256) const {
  const fs::path link = Snapshot(commit) / name;
  if (Exists(link)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const Metadata remote,
                        Describe(commit, name, /*retry_when_busy=*/true));
  ABSL_RETURN_IF_ERROR(FetchBlob(Url(commit, name), remote,
                                 sha256.empty() ? remote.etag : sha256));
  ABSL_RETURN_IF_ERROR(CreateFolder(link.parent_path()));
  // The link may already exist, either dangling or made by another process. So
  // make it under a temporary name, and rename it into place.
  const fs::path draft =
      absl::StrCat(link.string(), ".", std::random_device()());
  std::error_code error;
  fs::create_symlink(fs::path("../../blobs") / remote.etag, draft, error);
  // Some file systems have no links.
  if (error) fs::copy_file(folder_ / "blobs" / remote.etag, draft, error);
  if (!error) fs::rename(draft, link, error);
  if (!error) return absl::OkStatus();
  return CannotWrite(link.native(), error.message());
}

std::string Repository::Url(const std::string& revision,
                            const std::string& name) const {
  return absl::StrCat(options_.endpoint, "/", id_, "/resolve/", revision, "/",
                      name);
}

absl::StatusOr<Repository::Metadata> Repository::Describe(
    const std::string& revision, const std::string& name,
    bool retry_when_busy) const {
  if (options_.offline) {
    return absl::UnavailableError(absl::StrCat(name, " of ", id_, " is not in ",
                                               options_.cache.string(),
                                               ", and HF_HUB_OFFLINE is set"));
  }
  HttpReply reply = {.redirect = Url(revision, name)};
  // Follow redirects within the hub, which a renamed repository causes. A
  // redirect to another host leads to file storage, and the redirect's own
  // headers carry the metadata.
  for (int i = 0;
       i < kMaxRedirects && !reply.headers.contains("x-linked-etag") &&
       reply.redirect.starts_with(options_.endpoint + "/");
       ++i) {
    ABSL_ASSIGN_OR_RETURN(reply, HeadOf(reply.redirect, retry_when_busy));
  }
  if (reply.status >= 400) {
    return absl::NotFoundError(
        absl::StrCat(options_.endpoint, " does not serve ", name, " of ", id_,
                     " (HTTP ", reply.status, ")", HubMessage(reply),
                     "; check the name, and HF_TOKEN if it is private"));
  }
  const std::string etag = absl::StrReplaceAll(
      reply.headers[reply.headers.contains("x-linked-etag") ? "x-linked-etag"
                                                            : "etag"],
      {{"W/", ""}, {"\"", ""}});
  const std::string& commit = reply.headers["x-repo-commit"];
  if (!IsHash(etag) || !IsHash(commit)) {
    // A redirect to another host is reported and not followed, since that would
    // send the token to a host that the user did not name. The URL's query is
    // left out because it may be a signature, which must not end up in a
    // result.
    std::string advice;
    if (!reply.redirect.empty() && !reply.headers.contains("x-linked-etag") &&
        !reply.redirect.starts_with(options_.endpoint + "/")) {
      advice = absl::StrCat("; it redirects to ",
                            reply.redirect.substr(0, reply.redirect.find('?')),
                            ", so name that server in HF_ENDPOINT");
    }
    return absl::UnavailableError(absl::StrCat(
        options_.endpoint, " gave no commit and hash for ", name, advice));
  }
  // The Content-Length of a redirect is not the size of the file.
  const bool linked =
      reply.headers.contains("x-linked-size") || !reply.redirect.empty();
  int64_t size = 0;
  if (!absl::SimpleAtoi(
          reply.headers[linked ? "x-linked-size" : "content-length"], &size))
    size = 0;
  return Metadata{commit, etag, size};
}

absl::Status Repository::FetchBlob(const std::string& url,
                                   const Metadata& remote,
                                   const std::string& hash) const {
  const std::string& etag = remote.etag;
  const fs::path blob = folder_ / "blobs" / etag;
  const fs::path lock_path =
      folder_.parent_path() / ".locks" / folder_.filename() / (etag + ".lock");
  ABSL_RETURN_IF_ERROR(CreateFolder(blob.parent_path()));
  ABSL_RETURN_IF_ERROR(CreateFolder(lock_path.parent_path()));
  const int lock = open(lock_path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  const absl::Cleanup unlock = [lock] { close(lock); };
  ABSL_ASSIGN_OR_RETURN(const bool locked, AwaitLock(lock, lock_path));
  if (Exists(blob)) return absl::OkStatus();

  const fs::path draft =
      absl::StrCat(blob.string(), ".", std::random_device()(), ".incomplete");
  const auto download = [&]() -> absl::Status {
    std::cerr << "Downloading " << url << "\n";
    ABSL_RETURN_IF_ERROR(HttpDownload({url, token_, options_.download_seconds},
                                      remote.size, draft));
    return CheckHash(draft, url, hash);
  };
  const bool adopted = locked && AdoptDraft(blob, draft);
  absl::Status status = download();
  // Try once more from the start if the partial file is gone. One that we
  // resumed may have been corrupt, and where locks have no effect, another
  // process may have taken ours.
  if (!status.ok() && (adopted || absl::IsInvalidArgument(status)) &&
      !Exists(draft))
    status = download();
  ABSL_RETURN_IF_ERROR(status);
  if (std::rename(draft.c_str(), blob.c_str()) == 0 || Exists(blob))
    return absl::OkStatus();
  return CannotWrite(blob.native(), std::strerror(errno));
}

}  // namespace esmark::internal
