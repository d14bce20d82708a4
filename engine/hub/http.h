// The two HTTP requests that the hub needs. A failure to get any answer is
// Unavailable.

#ifndef ESMARK_ENGINE_HUB_HTTP_H_
#define ESMARK_ENGINE_HUB_HTTP_H_

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark {

struct HttpReply {
  int status = 0;
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string redirect;                        // An absolute URL, or empty.
};

// Follows no redirect. `token` is sent as a bearer token unless it is empty.
absl::StatusOr<HttpReply> HttpHead(const std::string& url,
                                   const std::string& token);

// Writes the body to `path`. Follows redirects, and keeps `token` from other
// hosts. After a broken transfer it tries again from where that ended.
absl::Status HttpDownload(const std::string& url, const std::string& token,
                          const std::filesystem::path& path);

}  // namespace esmark

#endif  // ESMARK_ENGINE_HUB_HTTP_H_
