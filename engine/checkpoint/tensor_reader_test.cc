#include "engine/checkpoint/tensor_reader.h"

#include <string>
#include <utility>

#include "ATen/ops/arange.h"
#include "absl/status/status_matchers.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "gtest/gtest.h"

namespace esmark {
namespace {

TEST(TensorReaderTest, ConvertsALargeUnalignedTensorInPieces) {
  const at::Tensor expected = at::arange(1'300'001, at::kFloat).remainder(251);
  const TempFolder folder = Must(TempFolder::Create());
  TensorReader reader(3);
  for (const auto& [dtype, type] : {std::pair("F32", at::kFloat),
                                    {"F16", at::kHalf},
                                    {"BF16", at::kBFloat16}}) {
    const at::Tensor stored = expected.to(type);
    ABSL_ASSERT_OK(WriteFileAtomically(
        folder.path() / dtype,
        "x" + std::string(static_cast<const char*>(stored.data_ptr()),
                          stored.nbytes())));
    const auto file = Must(MappedFile::Open(folder.path() / dtype));
    EXPECT_TRUE(
        reader
            .Read({{dtype, {expected.numel()}, file->bytes().substr(1)}, file})
            .equal(expected))
        << dtype;
  }
}

}  // namespace
}  // namespace esmark
