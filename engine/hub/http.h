// The two HTTP requests that the hub needs. A failure to get any answer is
// Unavailable.

#ifndef ESMARK_ENGINE_HUB_HTTP_H_
#define ESMARK_ENGINE_HUB_HTTP_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark {

struct HttpRequest {
  std::string url;
  std::string token;  // Sent as a bearer token, unless it is empty.
  // A transfer may take hours, but may not stand still for this long.
  int stall_seconds = 0;
  // Whether HttpHead waits for a busy server, and asks again.
  bool patient = true;
};

struct HttpReply {
  int status = 0;
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string redirect;                        // An absolute URL, or empty.
};

// Follows no redirect.
absl::StatusOr<HttpReply> HttpHead(const HttpRequest& request);

// Adds to `path` what it lacks of the body. Follows redirects, and keeps the
// token from other hosts. After a broken transfer it tries again, for as long
// as that makes progress. If it fails, `path` is left only if a later call can
// resume it. It stops once the body exceeds `size`, unless that is zero.
absl::Status HttpDownload(const HttpRequest& request, int64_t size,
                          const std::filesystem::path& path);

}  // namespace esmark

#endif  // ESMARK_ENGINE_HUB_HTTP_H_
