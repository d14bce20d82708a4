// The two HTTP requests that downloading from the hub needs. Both return
// Unavailable if the server gives no answer.

#ifndef ESMARK_ENGINE_HUB_HTTP_H_
#define ESMARK_ENGINE_HUB_HTTP_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark::internal {

struct HttpRequest {
  std::string url;
  std::string token;  // Sent as a bearer token, unless it is empty.
  // The request fails if no data arrives for this long. There is no limit on
  // the total time, since a transfer may take hours.
  int stall_seconds = 0;
  // Whether HttpHead() waits and retries when the server is busy.
  bool retry_when_busy = true;
};

struct HttpReply {
  int status = 0;
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string redirect;                        // An absolute URL, or empty.
};

// Sends a HEAD request. A redirect is returned in the reply, not followed.
absl::StatusOr<HttpReply> HttpHead(const HttpRequest& request);

// Downloads the body to `path`, resuming after any bytes that the file already
// has. Follows redirects, but does not send the token to other hosts. A broken
// transfer is retried for as long as the retries make progress. On failure,
// `path` is kept only if a later call can resume it. Unless `size` is zero, the
// download fails once the body exceeds `size` bytes.
absl::Status HttpDownload(const HttpRequest& request, int64_t size,
                          const std::filesystem::path& path);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_HUB_HTTP_H_
