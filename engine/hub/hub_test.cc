#include "engine/hub/hub.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/files/file.h"
#include "base/sha256.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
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
  std::string commit = std::string(kCommit);
  std::atomic<int> requests = 0;
  bool honours_ranges = true;
  std::atomic<int> broken_transfers = 0;
  std::atomic<int> downloads = 0;
  std::atomic<int> busy_replies = 0;
  absl::Time limited_until = absl::InfinitePast();
  std::string limit_header;
  std::atomic<bool> has_adapter = false;
  std::string index;  // If set, the repository has this and its shards.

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
    ++requests;
    if (absl::StrContains(request, "Bearer expired") ||
        absl::StrContains(request, "/private/"))
      return "HTTP/1.0 401 No\r\nX-Error-Message: The token is old\r\n\r\n";
    if (absl::StrContains(request, "/absent/") ||
        (!has_adapter && absl::StrContains(request, "/adapter_")) ||
        absl::StrContains(request, "/modules.json") ||
        (absl::StrContains(request, "/vocab.txt") &&
         !absl::StrContains(request, "/facebook/")))
      return "HTTP/1.0 404 No\r\n\r\n";
    if (absl::StrContains(request, "/old-name/")) {
      return "HTTP/1.0 307 Moved\r\nLocation: "
             "/owner/name/resolve/main/a\r\n\r\n";
    }
    if (absl::StrContains(request, "/mirrored/"))
      return "HTTP/1.0 308 Moved\r\nLocation: "
             "https://hub.invalid/a?key\r\n\r\n";
    if (busy_replies-- > 0) return "HTTP/1.0 503 Busy\r\n\r\n";
    if (absl::Now() < limited_until)
      return absl::StrCat("HTTP/1.0 429 Wait\r\n", limit_header, "\r\n\r\n");
    if (!index.empty() &&
        absl::StrContains(request, "pytorch_model.bin.index.json")) {
      return absl::StrFormat(
          "HTTP/1.0 200 OK\r\nETag: \"%s\"\r\nX-Repo-Commit: %s\r\n\r\n%s",
          GitBlobHash(index), kCommit,
          request.starts_with("HEAD") ? "" : index);
    }
    if (!index.empty() && (absl::StrContains(request, "/model.safetensors") ||
                           absl::StrContains(request, "/pytorch_model.bin")))
      return "HTTP/1.0 404 No\r\n\r\n";
    const size_t start =
        honours_ranges && absl::StrContains(request, "bytes=10-") ? 10 : 0;
    std::string head = absl::StrFormat(
        "HTTP/1.0 %s\r\nETag: \"%s\"\r\nX-Repo-Commit: %s\r\nContent-Length: "
        "%d\r\n\r\n",
        start > 0 ? "206 Part\r\nContent-Range: bytes 10-25/26" : "200 OK",
        etag, commit, kContents.size() - start);
    if (request.starts_with("HEAD")) return head;
    ++downloads;
    return absl::StrCat(head, broken_transfers-- > 0 ? kContents.substr(0, 10)
                                                     : kContents.substr(start));
  }

  const TempFolder cache_ = Must(TempFolder::Create());
  const int socket_;
  std::thread server_;
};

TEST(HubTest, WaitsForAsLongAsTheHubAsks) {
  for (const char* header :
       {"Retry-After: 2", R"(RateLimit: "resolvers";r=0;t=1)"}) {
    FakeHub hub;
    hub.limit_header = header;
    hub.limited_until = absl::Now() + absl::Seconds(1.9);
    ABSL_EXPECT_OK(ResolveModel("owner/name", hub.options)) << header;
  }
}

TEST(HubTest, AsksABusyHubOnlyOnceAboutACachedModel) {
  FakeHub hub;
  const auto folder = Must(ResolveModel("owner/name", hub.options));
  hub.busy_replies = 100;
  EXPECT_THAT(ResolveModel("owner/name", hub.options), IsOkAndHolds(folder));
  EXPECT_EQ(hub.busy_replies, 99);
}

TEST(HubTest, NamesTheServerToWhichAMirrorRedirects) {
  const FakeHub hub;
  EXPECT_THAT(ResolveModel("owner/mirrored", hub.options),
              FailsWith(StatusCode::kUnavailable,
                        "redirects to https://hub.invalid/a,"));
}

TEST(HubTest, ExpandsATildeAndCanWithholdTheToken) {
  setenv("HOME", "/home/user", 1);
  setenv("HF_HUB_CACHE", "~/hub", 1);
  setenv("HF_TOKEN", "secret", 1);
  EXPECT_EQ(HubOptions::FromEnvironment().cache, "/home/user/hub");
  EXPECT_EQ(HubOptions::FromEnvironment().token, "secret");
  setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "true", 1);
  EXPECT_EQ(HubOptions::FromEnvironment().token, "");
}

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

TEST(HubTest, ResumesWhatAnotherProcessLeftUnlessItIsCorrupt) {
  for (const std::string_view held :
       {kContents.substr(0, 10), std::string_view("0123456789")}) {
    FakeHub hub;
    const auto blobs = hub.options.cache / "models--owner--name/blobs";
    ABSL_ASSERT_OK(CreateFolder(blobs));
    ABSL_ASSERT_OK(
        WriteFileAtomically(blobs / (hub.etag + ".7.incomplete"), held));
    const auto folder = Must(ResolveModel("owner/name", hub.options));
    EXPECT_THAT(ReadFile(folder / "config.json"), IsOkAndHolds(kContents));
    EXPECT_EQ(hub.downloads, kContents.starts_with(held) ? 1 : 2);
    EXPECT_FALSE(std::filesystem::exists(blobs / (hub.etag + ".7.incomplete")));
  }
}

TEST(HubTest, RetriesABusyHubAndThenGivesUp) {
  FakeHub hub;
  hub.busy_replies = 2;
  ABSL_EXPECT_OK(ResolveModel("owner/name", hub.options));
  hub.busy_replies = 100;
  EXPECT_THAT(ResolveModel("owner/other", hub.options),
              FailsWith(StatusCode::kUnavailable, "HTTP 503"));
}

TEST(HubTest, FetchesTheShardsOfAnIndexAndNothingOutsideTheFolder) {
  FakeHub hub;
  hub.index = R"({"weight_map": {"a": "part-1.bin", "b": "part-2.bin"}})";
  const auto folder = Must(ResolveModel("owner/name", hub.options));
  EXPECT_THAT(ReadFile(folder / "part-2.bin"), IsOkAndHolds(kContents));
  hub.index = R"({"weight_map": {"a": "../part-1.bin"}})";
  EXPECT_THAT(ResolveModel("owner/other", hub.options),
              IsBadInput("../part-1.bin"));
  hub.options.offline = true;
  EXPECT_THAT(ResolveModel("owner/name", hub.options), IsOkAndHolds(folder));
}

TEST(HubTest, FetchesNoWeightsOfAModelThatIsRefused) {
  const FakeHub hub;
  const auto refuse = [](const std::filesystem::path&) {
    return absl::InvalidArgumentError("not this one");
  };
  EXPECT_THAT(ResolveModel("owner/name", hub.options, refuse),
              IsBadInput("not this one"));
  const auto folder =
      hub.options.cache / "models--owner--name/snapshots" / kCommit;
  EXPECT_TRUE(std::filesystem::exists(folder / "config.json"));
  EXPECT_FALSE(std::filesystem::exists(folder / "model.safetensors"));
}

TEST(HubTest, ChecksSmallFilesAsGitDoes) {
  EXPECT_EQ(GitBlobHash(""), "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
  FakeHub hub;
  hub.etag = GitBlobHash("something else");
  EXPECT_THAT(ResolveModel("owner/name", hub.options),
              FailsWith(StatusCode::kUnavailable, "should have"));
}

TEST(HubTest, PointsFromAFileOfFairEsmToTheHub) {
  const FakeHub hub;
  const auto file = hub.options.cache / "esm1v_t33_650M_UR90S_2.pt";
  ABSL_ASSERT_OK(WriteFileAtomically(file, ""));
  for (const auto& path : {file, file.parent_path()}) {
    EXPECT_THAT(ResolveModel(path, hub.options),
                IsBadInput("facebook/esm1v_t33_650M_UR90S_2"));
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

TEST(HubTest, AFailedUpdateLeavesTheCachedModelUsable) {
  FakeHub hub;
  const auto folder = Must(ResolveModel("owner/name", hub.options));
  hub.commit = std::string(40, 'a');
  hub.etag = Sha256("what the download will not be");
  EXPECT_THAT(ResolveModel("owner/name", hub.options), IsOkAndHolds(folder));
  hub.options.offline = true;
  EXPECT_THAT(ResolveModel("owner/name", hub.options), IsOkAndHolds(folder));
}

TEST(HubTest, AnUpdateThatIsRefusedLeavesTheCachedModelUsable) {
  FakeHub hub;
  const auto folder = Must(ResolveModel("owner/name", hub.options));
  hub.commit = std::string(40, 'a');
  EXPECT_THAT(ResolveModel("owner/name", hub.options,
                           [&](const auto& shown) {
                             return shown == folder
                                        ? absl::OkStatus()
                                        : absl::InvalidArgumentError("no");
                           }),
              IsOkAndHolds(folder));
}

TEST(HubTest, FetchesAnAdapterThatLiesBesideTheWeights) {
  FakeHub hub;
  hub.has_adapter = true;
  const auto folder = Must(ResolveModel("owner/name", hub.options));
  EXPECT_TRUE(std::filesystem::exists(folder / "adapter_config.json"));
  EXPECT_TRUE(std::filesystem::exists(folder / "adapter_model.safetensors"));
}

TEST(HubTest, AnExpiredTokenBlocksOnlyAPrivateModel) {
  FakeHub hub;
  hub.options.token = "expired";
  ABSL_EXPECT_OK(ResolveModel("owner/name", hub.options));
  EXPECT_THAT(ResolveModel("owner/private", hub.options),
              FailsWith(StatusCode::kUnavailable, "it says: The token is old"));
}

TEST(HubTest, AMistypedPathIsNotSentToTheHub) {
  const FakeHub hub;
  // The test runs in a folder that has engine/.
  EXPECT_THAT(ResolveModel("engine/secret-project", hub.options),
              FailsWith(StatusCode::kInvalidArgument, "there is no folder"));
  EXPECT_EQ(hub.requests, 0);
}

}  // namespace

}  // namespace esmark::internal
