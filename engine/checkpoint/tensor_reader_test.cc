#include "engine/checkpoint/tensor_reader.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status_matchers.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

// Reads `view` of `elements`, which lie at an odd address in a file.
template <typename Element>
std::vector<float> ReadUnaligned(const std::vector<Element>& elements,
                                 TensorView view) {
  const TempFolder folder = Must(TempFolder::Create());
  ABSL_EXPECT_OK(WriteFileAtomically(
      folder.path() / "file",
      "x" + std::string(reinterpret_cast<const char*>(elements.data()),
                        elements.size() * sizeof(Element))));
  const auto file = Must(MappedFile::Open(folder.path() / "file"));
  view.bytes = file->bytes().substr(1);
  return TensorReader(3).Read({view, file}).ToArray().values;
}

TEST(TensorReaderTest, ConvertsALargeUnalignedTensorInPieces) {
  constexpr int64_t kCount = 1'300'001;
  const auto repeat = []<typename Element>(std::vector<Element> three) {
    for (int64_t i = 3; i < kCount; ++i) three.push_back(three[i % 3]);
    return three;
  };
  const auto expected = repeat(std::vector<float>{1, -2.5, 0x1p-20});
  EXPECT_TRUE(ReadUnaligned(expected, {"F32", {kCount}}) == expected);
  EXPECT_TRUE(ReadUnaligned(repeat(std::vector<double>{1, -2.5, 0x1p-20}),
                            {"F64", {kCount}}) == expected);
  EXPECT_TRUE(
      ReadUnaligned(repeat(std::vector<uint16_t>{0x3c00, 0xc100, 0x0010}),
                    {"F16", {kCount}}) == expected);
  EXPECT_TRUE(
      ReadUnaligned(repeat(std::vector<uint16_t>{0x3f80, 0xc020, 0x3580}),
                    {"BF16", {kCount}}) == expected);
}

TEST(TensorReaderTest, FollowsStrides) {
  const std::vector<float> elements = {0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT_THAT(
      ReadUnaligned(elements,
                    {.dtype = "F32", .shape = {3, 2}, .strides = {1, 4}}),
      testing::ElementsAre(0, 4, 1, 5, 2, 6));
  EXPECT_THAT(
      ReadUnaligned(elements,
                    {.dtype = "F32", .shape = {2, 2, 2}, .strides = {1, 4, 2}}),
      testing::ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
}

}  // namespace
}  // namespace esmark::internal
