#include "subject/server/server.h"

#include <filesystem>
#include <memory>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/testing.h"
#include "base/text/json.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ServerTest : public testing::Test {
 protected:
  // LOAD and OUT in the requests stand for a good load request and a path.
  std::vector<Json> Converse(const std::vector<std::string>& requests) {
    const std::string load = DumpJson(
        {{"id", 0}, {"op", "load"}, {"model", model_.Save()}, {"later", 1}});
    std::istringstream in(
        absl::StrReplaceAll(absl::StrJoin(requests, "\r\n\n"),
                            {{"LOAD", load}, {"OUT", DumpJson(out_)}}));
    std::vector<Json> replies;
    Serve(
        in,
        [&](const std::string& line) { replies.push_back(Json::parse(line)); },
        "1",
        [](const std::string& model, const EngineOptions& options)
            -> absl::StatusOr<std::unique_ptr<RequestHandler>> {
          ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load(model, options));
          return std::make_unique<RequestHandler>(std::move(engine));
        });
    EXPECT_EQ(replies.size(), requests.size());
    return replies;
  }

  std::string ErrorOf(const std::string& request) {
    return Converse({"LOAD", request}).back().value("error", "");
  }

  const TinyModel model_;
  const std::string out_ = model_.folder.path() / "out.safetensors";
};

TEST_F(ServerTest, WritesWhatIsWantedForEachSequence) {
  const auto replies = Converse(
      {"LOAD",
       R"({"id": "x", "op": "run", "ids": [[0, 1, 2], [0]], "want": ["layers", "mean"], "out": OUT})",
       R"({"id": 2, "op": "tokenize", "texts": ["MKT"]})"});
  EXPECT_EQ(replies[0]["protocol"], 1);
  EXPECT_EQ(replies[1]["id"], "x");
  EXPECT_EQ(replies[2]["ids"], Json::parse("[[0, 20, 15, 11, 2]]"));
  const Arrays arrays = Must(ReadArrays(out_));
  EXPECT_EQ(arrays.size(), 4);
  EXPECT_THAT(arrays.at("layers.0").shape, ElementsAre(3, 3, 36));
  EXPECT_THAT(arrays.at("mean.1").shape, ElementsAre(36));
}

TEST_F(ServerTest, TellsWhatIsUnsupportedFromWhatIsWrong) {
  const auto replies =
      Converse({R"({"op": "run"})", R"({"op": "load", "device": "cuda:99"})",
                "LOAD", "LOAD", R"({"op": "fold"})",
                R"({"op": "run", "ids": [], "want": ["contacts"]})"});
  std::vector<int> kinds;
  kinds.reserve(replies.size());
  for (const Json& reply : replies)
    kinds.push_back(reply["ok"] ? 0 : reply["unsupported"] ? 1 : 2);
  EXPECT_THAT(kinds, ElementsAre(2, 1, 0, 2, 1, 1));
}

TEST_F(ServerTest, NamesWhatIsWrongWithARequest) {
  const auto run = [&](std::string_view ids) {
    return ErrorOf(absl::StrCat(
        R"({"op": "run", "want": ["mean"], "out": OUT, "ids": )", ids, "}"));
  };
  EXPECT_THAT(run("[[0, 99]]"), HasSubstr("id 99"));
  EXPECT_THAT(run("[[4294967297]]"), HasSubstr("whole numbers"));
  EXPECT_THAT(run("[[1.5]]"), HasSubstr("whole numbers"));
  EXPECT_THAT(run("[0]"), HasSubstr("ids must be lists"));
  for (const std::string passes : {"1e30", "2.7", "4294967297"}) {
    EXPECT_THAT(ErrorOf(R"({"op": "tokenize", "texts": ["K"], "passes": )" +
                        passes + "}"),
                HasSubstr("passes must be a small whole number"));
  }
  EXPECT_THAT(ErrorOf("[1]"), HasSubstr("no \"op\""));
  EXPECT_THAT(ErrorOf("hello"), HasSubstr("parse error"));
  EXPECT_FALSE(std::filesystem::exists(out_));
}

TEST_F(ServerTest, AnswersEveryDamagedRequest) {
  std::mt19937 random(1);
  std::vector<std::string> requests = {"LOAD"};
  for (int trial = 0; trial < 500; ++trial) {
    std::string request =
        R"({"id":1,"op":"run","ids":[[0,5,2]],"want":["logits"],)";
    request[random() % request.size()] =
        static_cast<char>(' ' + random() % 224);
    requests.push_back(request + R"("out":OUT})");
  }
  for (const Json& reply : Converse(requests))
    EXPECT_TRUE(reply["ok"].is_boolean());
}

}  // namespace

}  // namespace esmark::internal
