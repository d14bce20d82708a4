#include "engine/hub/http.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/process/environment.h"
#include "base/process/interrupt.h"
#include "base/status.h"
#include "curl/curl.h"

namespace esmark::internal {
namespace {

using Curl = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

constexpr int kAttempts = 4;

// Returns the path of the user's or the system's CA certificates. Without it,
// our libcurl would trust only the bundle that it was built with.
std::optional<std::string> CertificateBundle() {
  if (auto chosen =
          GetEnv({"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}))
    return chosen;
  for (const char* path :
       {"/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
    if (std::ifstream(path)) return path;
  }
  return std::nullopt;
}

int StopIfInterrupted(void* /*context*/, curl_off_t /*total*/,
                      curl_off_t /*done*/, curl_off_t /*upload_total*/,
                      curl_off_t /*upload_done*/) {
  return CheckInterrupt().ok() ? 0 : 1;
}

Curl NewRequest(const HttpRequest& request) {
  Curl curl(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "esmark");
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME,
                   int64_t{request.stall_seconds});
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, StopIfInterrupted);
  if (const auto bundle = CertificateBundle()) {
    std::error_code ignored;
    curl_easy_setopt(curl.get(),
                     std::filesystem::is_directory(*bundle, ignored)
                         ? CURLOPT_CAPATH
                         : CURLOPT_CAINFO,
                     bundle->c_str());
  }
  if (const auto folder = GetEnv({"SSL_CERT_DIR"}))
    curl_easy_setopt(curl.get(), CURLOPT_CAPATH, folder->c_str());
  if (!request.token.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }
  return curl;
}

int StatusOf(const Curl& curl) {
  long status = 0;  // NOLINT(google-runtime-int): libcurl's type.
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

bool IsTransient(int status) {
  return status == 408 || status == 429 || status >= 500;
}

// Returns how many seconds the server asks us to wait before retrying.
// huggingface.co sends `RateLimit: "resolvers";r=0;t=SECONDS`, with the seconds
// rounded down. Other servers send Retry-After.
int64_t SecondsAsked(const Curl& curl) {
  curl_header* header = nullptr;
  if (StatusOf(curl) == 429 &&
      curl_easy_header(curl.get(), "RateLimit", 0, CURLH_HEADER, -1, &header) ==
          CURLHE_OK) {
    for (std::string_view part : absl::StrSplit(header->value, ';')) {
      part = absl::StripAsciiWhitespace(part);
      int seconds = 0;
      if (absl::ConsumePrefix(&part, "t=") && absl::SimpleAtoi(part, &seconds))
        return int64_t{seconds} + 1;
    }
  }
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RETRY_AFTER, &seconds);
  return seconds;
}

void PauseAfter(int attempt, const Curl& curl) {
  const int64_t asked = SecondsAsked(curl);
  const absl::Time end =
      absl::Now() + std::clamp(absl::Seconds(asked),
                               absl::Milliseconds(100 << attempt),
                               absl::Minutes(5));
  if (asked > 0) std::cerr << "The hub asks to wait for " << asked << " s\n";
  while (absl::Now() < end && CheckInterrupt().ok())
    absl::SleepFor(absl::Milliseconds(50));
}

absl::Status Failure(const std::string& url, CURLcode code, int status) {
  ABSL_RETURN_IF_ERROR(CheckInterrupt());
  return absl::UnavailableError(absl::StrCat("cannot get ", url, ": ",
                                             status >= 400
                                                 ? absl::StrCat("HTTP ", status)
                                                 : curl_easy_strerror(code)));
}

}  // namespace

absl::StatusOr<HttpReply> HttpHead(const HttpRequest& request) {
  const Curl curl = NewRequest(request);
  curl_easy_setopt(curl.get(), CURLOPT_NOBODY, 1L);
  HttpReply reply;
  for (int attempt = 1;; ++attempt) {
    const CURLcode code = curl_easy_perform(curl.get());
    reply.status = StatusOf(curl);
    if (code == CURLE_OK && !IsTransient(reply.status)) break;
    // Retry a dropped connection, but not a failure to connect: without a
    // network, the caller should fall back to its cache at once.
    const bool dropped = code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR;
    if ((code != CURLE_OK && !dropped) || !request.retry_when_busy ||
        attempt == kAttempts) {
      return Failure(request.url, code, reply.status);
    }
    PauseAfter(attempt, curl);
  }
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(curl.get(), CURLH_HEADER, -1, header)) !=
       nullptr;) {
    reply.headers[absl::AsciiStrToLower(header->name)] = header->value;
  }
  const char* redirect = nullptr;
  curl_easy_getinfo(curl.get(), CURLINFO_REDIRECT_URL, &redirect);
  reply.redirect = absl::NullSafeStringView(redirect);
  return reply;
}

absl::Status HttpDownload(const HttpRequest& request, int64_t size,
                          const std::filesystem::path& path) {
  const Curl curl = NewRequest(request);
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXFILESIZE_LARGE, curl_off_t{size});
  std::error_code error;
  curl_off_t held =
      std::filesystem::exists(path, error)
          ? static_cast<curl_off_t>(std::filesystem::file_size(path, error))
          : 0;
  curl_off_t most_held = held;
  for (int attempt = 1;; ++attempt) {
    std::FILE* file = std::fopen(path.c_str(), held > 0 ? "ab" : "wb");
    CURLcode code = CURLE_WRITE_ERROR;
    if (file != nullptr) {
      curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, file);
      curl_easy_setopt(curl.get(), CURLOPT_RESUME_FROM_LARGE, held);
      code = curl_easy_perform(curl.get());
      // If the server ignores range requests, start again from the beginning.
      held = code == CURLE_RANGE_ERROR ? 0 : ftello(file);
      if (std::fclose(file) != 0) code = CURLE_WRITE_ERROR;
    }
    if (code == CURLE_OK) return absl::OkStatus();
    if (code == CURLE_WRITE_ERROR) {
      const std::string cause = std::strerror(errno);
      std::filesystem::remove(path, error);
      return CannotWrite(path.native(), cause);
    }
    if (held > most_held) attempt = 1;
    most_held = std::max(most_held, held);
    const int status = StatusOf(curl);
    const bool corrupt = status == 416 || code == CURLE_FILESIZE_EXCEEDED ||
                         (size > 0 && held > size);
    const bool refused = status >= 400 && !IsTransient(status);
    if (corrupt || refused || attempt == kAttempts || !CheckInterrupt().ok()) {
      if (corrupt || held == 0) std::filesystem::remove(path, error);
      return Failure(request.url, code, status);
    }
    PauseAfter(attempt, curl);
  }
}

}  // namespace esmark::internal
