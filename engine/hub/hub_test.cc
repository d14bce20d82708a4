#include "engine/hub/hub.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/file.h"
#include "base/sha256.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark {
namespace {

using ::absl::StatusCode;
using ::absl_testing::IsOkAndHolds;

constexpr std::string_view kCommit = "0123456789abcdef0123456789abcdef01234567";
constexpr std::string_view kContents = "the contents of every file";

// A hub on loopback that serves one file under every name.
class FakeHub {
 public:
  FakeHub() : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in address = {.sin_family = AF_INET,
                           .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    EXPECT_EQ(bind(socket_, reinterpret_cast<sockaddr*>(&address), size), 0);
    EXPECT_EQ(listen(socket_, 8), 0);
    getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
    options = {
        .cache = cache_.path(),
        .endpoint = absl::StrCat("http://127.0.0.1:", ntohs(address.sin_port))};
    server_ = std::thread([this] { Serve(); });
  }

  ~FakeHub() {
    shutdown(socket_, SHUT_RDWR);
    server_.join();
    close(socket_);
  }

  HubOptions options;
  std::string etag = Sha256(kContents);
  bool honours_ranges = true;
  std::atomic<int> broken_transfers = 0;
  std::atomic<int> downloads = 0;

 private:
  void Serve() {
    for (int peer = 0; (peer = accept(socket_, nullptr, nullptr)) >= 0;
         close(peer)) {
      std::string request(4096, '\0');
      request.resize(
          std::max<ssize_t>(0, read(peer, request.data(), request.size())));
      const std::string reply = Answer(request);
      send(peer, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  }

  std::string Answer(std::string_view request) {
    if (absl::StrContains(request, "/absent/"))
      return "HTTP/1.0 404 No\r\n\r\n";
    if (absl::StrContains(request, "/old-name/")) {
      return "HTTP/1.0 307 Moved\r\nLocation: "
             "/owner/name/resolve/main/a\r\n\r\n";
    }
    const size_t start =
        honours_ranges && absl::StrContains(request, "bytes=10-") ? 10 : 0;
    std::string head = absl::StrFormat(
        "HTTP/1.0 %s\r\nETag: \"%s\"\r\nX-Repo-Commit: %s\r\nContent-Length: "
        "%d\r\n\r\n",
        start > 0 ? "206 Part\r\nContent-Range: bytes 10-25/26" : "200 OK",
        etag, kCommit, kContents.size() - start);
    if (request.starts_with("HEAD")) return head;
    ++downloads;
    return absl::StrCat(head, broken_transfers-- > 0 ? kContents.substr(0, 10)
                                                     : kContents.substr(start));
  }

  const TempFolder cache_ = Must(TempFolder::Create());
  const int socket_;
  std::thread server_;
};

TEST(HubTest, FillsTheCacheOfHuggingfaceHubAndThenWorksOffline) {
  FakeHub hub;
  const auto repository = hub.options.cache / "models--owner--old-name";
  const auto folder = repository / "snapshots" / kCommit;
  EXPECT_THAT(ResolveModel("owner/old-name", hub.options),
              IsOkAndHolds(folder));
  EXPECT_THAT(ReadFile(repository / "refs/main"), IsOkAndHolds(kCommit));
  EXPECT_EQ(std::filesystem::read_symlink(folder / "model.safetensors"),
            "../../blobs/" + hub.etag);

  hub.options.offline = true;
  EXPECT_THAT(ResolveModel("owner/old-name", hub.options),
              IsOkAndHolds(folder));
  EXPECT_THAT(ResolveModel("esm2-8m", hub.options),
              FailsWith(StatusCode::kUnavailable, "HF_HUB_OFFLINE"));
  EXPECT_EQ(hub.downloads, 1);
}

TEST(HubTest, ResumesABrokenTransferOrStartsItOver) {
  for (const bool honours_ranges : {true, false}) {
    FakeHub hub;
    hub.honours_ranges = honours_ranges;
    hub.broken_transfers = 1;
    const auto folder = Must(ResolveModel("owner/name", hub.options));
    EXPECT_THAT(ReadFile(folder / "config.json"), IsOkAndHolds(kContents));
    EXPECT_EQ(hub.downloads, honours_ranges ? 2 : 3);
  }
}

TEST(HubTest, TwoFetchesAtOnceDownloadOnce) {
  FakeHub hub;
  std::thread other(
      [&] { ABSL_EXPECT_OK(ResolveModel("owner/name", hub.options)); });
  ABSL_EXPECT_OK(ResolveModel("owner/name", hub.options));
  other.join();
  EXPECT_EQ(hub.downloads, 1);
}

TEST(HubTest, KeepsNothingThatDiffersFromThePin) {
  const FakeHub hub;
  EXPECT_THAT(ResolveModel("esm2-8m", hub.options),
              FailsWith(StatusCode::kUnavailable, "should have"));
  EXPECT_TRUE(std::filesystem::is_empty(
      hub.options.cache / "models--facebook--esm2_t6_8M_UR50D/blobs"));
}

TEST(HubTest, RefusesNamesAndHashesThatAreNone) {
  FakeHub hub;
  EXPECT_THAT(ResolveModel("esm2-9m", hub.options), IsBadInput("esm2-8m"));
  EXPECT_THAT(ResolveModel("../nowhere", hub.options),
              IsBadInput("not a folder"));
  EXPECT_THAT(ResolveModel("owner/absent", hub.options),
              FailsWith(StatusCode::kUnavailable, "HTTP 404"));
  hub.etag = "../../escape";
  EXPECT_THAT(ResolveModel("owner/name", hub.options),
              FailsWith(StatusCode::kUnavailable, "no commit and hash"));
}

}  // namespace

}  // namespace esmark
