// One repository of the hub, and its part of huggingface_hub's cache.

#ifndef ESMARK_ENGINE_HUB_REPOSITORY_H_
#define ESMARK_ENGINE_HUB_REPOSITORY_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/hub/http.h"

namespace esmark::internal {

struct HubOptions {
  // Reads the HF_* variables as huggingface_hub does.
  static HubOptions FromEnvironment();

  std::filesystem::path cache;
  std::string endpoint;
  std::string token;
  bool offline = false;

  // How long a metadata request and a download may stall before they fail.
  int metadata_seconds = 300;
  int download_seconds = 300;
};

// Downloads the files of one repository into the cache. Methods return NotFound
// if the hub refuses or lacks a file, and Unavailable if it does not answer.
class Repository {
 public:
  // `options` must outlive this.
  Repository(std::string id, const HubOptions& options);

  std::filesystem::path Snapshot(const std::string& commit) const {
    return folder_ / "snapshots" / commit;
  }
  bool Has(const std::string& commit, std::string_view name) const;

  // Returns the commit that `main` pointed to at the last complete fetch, or ""
  // if there has been none.
  std::string CachedCommit() const;
  void SetCachedCommit(const std::string& commit) const;

  // Asks the hub which commit `main` points to. If the hub is busy, waits and
  // retries only if `retry_when_busy` is set.
  absl::StatusOr<std::string> LatestCommit(bool retry_when_busy) const;

  // Downloads the file `name` into the snapshot of `commit`, unless it is
  // already there. The download is checked against `sha256` or, if that is
  // empty, against the hash that the hub reports.
  absl::Status Fetch(const std::string& commit, const std::string& name,
                     const std::string& sha256 = "") const;

 private:
  struct Metadata {
    std::string commit;
    std::string etag;
    int64_t size = 0;  // Zero if the hub did not say.
  };

  std::string Url(const std::string& revision, const std::string& name) const;
  absl::StatusOr<Metadata> Describe(const std::string& revision,
                                    const std::string& name,
                                    bool retry_when_busy) const;
  absl::StatusOr<HttpReply> HeadOf(const std::string& url,
                                   bool retry_when_busy) const;
  absl::Status FetchBlob(const std::string& url, const Metadata& remote,
                         const std::string& hash) const;

  const std::string id_;
  const HubOptions& options_;
  const std::filesystem::path folder_;
  mutable std::string token_;  // Cleared if the hub turns out to reject it.
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_HUB_REPOSITORY_H_
