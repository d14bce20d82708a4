// What releases have stored must open whole. Never edit or remove a sample.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "base/files/file.h"
#include "base/testing.h"
#include "base/text/json.h"
#include "conformance/waivers.h"
#include "engine/jobs/formats/tensor_file.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "qualify/bundle.h"
#include "qualify/plan.h"
#include "qualify/verify.h"
#include "result/result_json.h"

namespace esmark::internal::qualify {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

std::string ReleasedSample(const std::string& name) {
  return Must(ReadFile("qualify/released/" + name));
}

TEST(ReleasedTest, AResultLosesNoValue) {
  for (const std::string folder :
       {"edition-2", "edition-2-bench", "edition-3", "edition-3-waived",
        "edition-4", "edition-4-bench", "edition-4-conform"}) {
    SCOPED_TRACE(folder);
    const std::string text = ReleasedSample(folder + "/result.json");
    const Result result = Must(ParseResult(text));
    EXPECT_EQ(result.cases.size(),
              Must(Plan(result)).size() * result.subjects.size());
    const Json stored = Json::parse(text).flatten();
    const Json again = Json::parse(SerializeResult(result)).flatten();
    for (const auto& [path, value] : stored.items())
      EXPECT_EQ(again.value(path, Json()), value) << path;
  }
}

TEST(ReleasedTest, BundlesVerify) {
  for (const std::string folder : {"edition-2-bench", "edition-3-waived",
                                   "edition-4-bench", "edition-4-conform"}) {
    EXPECT_THAT(Must(Verify(Must(ReadBundle("qualify/released/" + folder)))),
                IsEmpty());
  }
}

TEST(ReleasedTest, WaiversOpen) {
  EXPECT_THAT(
      Must(conformance::ParseWaivers(ReleasedSample("edition-3/waivers.toml"))),
      ElementsAre(FieldsAre("device/no-cpu-fallback",
                            "This device has no kernels yet.", "2027-06-30")));
}

// The values are those that h5py reads from the file.
TEST(ReleasedTest, EmbeddingsOpen) {
  for (const std::string format : {".h5", ".safetensors"}) {
    SCOPED_TRACE(format);
    const jobs::TensorSet set = Must(
        jobs::OpenTensorFile("qualify/released/edition-3/embeddings" + format));
    EXPECT_THAT(set.metadata, Contains(Pair("model", "esm2-8m")));
    ASSERT_EQ(set.size, 2);
    EXPECT_EQ(set.id(0), "a/1-20");
    EXPECT_EQ(set.id(1), "sp|P62593|BLAT_ECOLX");
    ASSERT_THAT(set.shape(1), ElementsAre(320));
    std::vector<float> values(320);
    std::memcpy(values.data(), Must(set.bytes(1)).data(),
                values.size() * sizeof(float));
    EXPECT_FLOAT_EQ(values.front(), -0.020074204F);
    EXPECT_FLOAT_EQ(values.back(), 0.23491761F);
  }
}

TEST(ReleasedTest, EveryKindOfTensorFileOpens) {
  struct TensorFile {
    std::string name;
    std::string content;
    std::vector<int64_t> shape;
    float last_but_one;  // As h5py reads it.
  };
  for (const TensorFile& sample : std::vector<TensorFile>{
           {"contacts", "contacts", {12, 12}, 2.8993195e-15F},
           {"embeddings", "embeddings", {320}, 0.21487646F},
           {"logits", "logits", {12, 33}, -16.208122F},
           {"shard", "embeddings", {320}, 0.21487646F}}) {
    for (const std::string format : {".h5", ".safetensors"}) {
      SCOPED_TRACE(sample.name + format);
      const jobs::TensorSet set = Must(jobs::OpenTensorFile(
          "qualify/released/edition-4/" + sample.name + format));
      EXPECT_THAT(set.metadata, Contains(Pair("content", sample.content)));
      const size_t last = set.size - 1;
      EXPECT_EQ(set.id(last), "sp|P62593|BLAT_ECOLX");
      ASSERT_EQ(set.shape(last), sample.shape);
      const std::string bytes = Must(set.bytes(last));
      float value = 0;
      std::memcpy(&value, &bytes[bytes.size() - 2 * sizeof(float)],
                  sizeof(float));
      EXPECT_FLOAT_EQ(value, sample.last_but_one);
    }
  }
}

}  // namespace
}  // namespace esmark::internal::qualify
