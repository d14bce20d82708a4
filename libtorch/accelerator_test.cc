// The accelerator backend on the example plug-in's devices.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "ATen/ops/arange.h"
#include "ATen/ops/bucketize.h"
#include "ATen/ops/scaled_dot_product_attention.h"
#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "base/testing.h"
#include "c10/util/Exception.h"
#include "engine/device/device.h"
#include "engine/engine.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "libtorch/accelerator/backend.h"
#include "libtorch/accelerator/buckets.h"
#include "libtorch/device/operator_watch.h"

namespace esmark::internal {
namespace {

using accelerator::PackedKernel;
using accelerator::Qkv;
using ::testing::Contains;
using ::testing::Key;
using ::testing::Not;

// A fake attention kernel that counts its launches. It can be told to ignore
// the boundaries between sequences, which is a fault.
int packed_launches = 0;
template <bool kHonoursOffsets>
at::Tensor StandIn(const Qkv& qkv, const at::Tensor& offsets, int /*longest*/) {
  ++packed_launches;
  const at::Tensor sequence =
      at::bucketize(at::arange(qkv.query.size(0), at::kInt), offsets,
                    /*out_int32=*/true, /*right=*/true)
          .mul(kHonoursOffsets);
  return at::scaled_dot_product_attention(
             qkv.query.transpose(0, 1), qkv.key.transpose(0, 1),
             qkv.value.transpose(0, 1),
             sequence.unsqueeze(0).eq(sequence.unsqueeze(1)), 0, false,
             qkv.scale)
      .transpose(0, 1);
}

class AcceleratorTest : public testing::Test {
 protected:
  void SetUp() override {
    ABSL_ASSERT_OK(LoadPlugin("engine/device/sim_plugin.so"));
  }
  void TearDown() override { unsetenv("ESMARK_SIM_LACKS"); }

  static std::vector<TokenIds> Sequences(const std::vector<int>& lengths) {
    std::mt19937 random(1);
    std::vector<TokenIds> sequences;
    for (const int length : lengths)
      std::ranges::generate(sequences.emplace_back(length),
                            [&] { return random() % 32; });
    sequences.back().back() = kMaskId;
    return sequences;
  }

  void ExpectTheReferencesOutputs(Engine& engine) {
    const std::vector<Output> wanted = {Output::kLogits, Output::kHidden,
                                        Output::kMean, Output::kLayers};
    Engine reference = Must(Engine::Load(
        folder_, {.precision = Precision::kFp64, .backend = "reference"}));
    // The second batch needs a larger RoPE table, and more memory for
    // attention's scores.
    for (const auto& sequences :
         {Sequences({9, 3, 10, 1, 40, 33, 8}), Sequences({4700, 4800})}) {
      const std::vector<Outputs> actual = Must(engine.Run(sequences, wanted));
      const std::vector<Outputs> expected =
          Must(reference.Run(sequences, wanted));
      for (size_t i = 0; i < sequences.size(); ++i) {
        for (const Output output : wanted) {
          if (output == Output::kMean && sequences[i].size() < 3) continue;
          EXPECT_LT(WorstError(actual[i].at(output), expected[i].at(output)),
                    1e-4)
              << i << Name(output);
        }
      }
      if (engine.notes()["attention"] != "length buckets") break;
    }
  }

  const TinyModel model_;
  const std::string folder_ = model_.Save();
};

TEST_F(AcceleratorTest, AgreesWithTheReferenceWithoutFp64) {
  setenv("ESMARK_SIM_LACKS", "fp64", 1);
  Engine engine = Must(Engine::Load(folder_, {.device = "sim:1"}));
  EXPECT_EQ(engine.notes()["backend"], "fast");
  EXPECT_EQ(engine.notes()["fp64"], "no");
  ExpectTheReferencesOutputs(engine);
  ABSL_EXPECT_OK(
      Must(Engine::Load(folder_, {.backend = "reference", .device = "sim"}))
          .Run(Sequences({5}), {Output::kMean})
          .status());
  EXPECT_THAT(
      Engine::Load(folder_, {.precision = Precision::kFp64, .device = "sim"})
          .status(),
      FailsWith(absl::StatusCode::kUnimplemented, "no fp64"));
}

TEST_F(AcceleratorTest,
       LaunchesNothingForASingleSequenceAndReadsOnlyItsResult) {
  Engine engine = Must(Engine::Load(folder_, {.device = "sim"}));
  const auto calls = [&](int copies) {
    std::vector<int> lengths;
    for (int i = 0; i < copies; ++i)
      lengths.insert(lengths.end(), {20, 22, 50});
    const OperatorWatch watch;
    ABSL_EXPECT_OK(engine.Run(Sequences(lengths), {Output::kMean}).status());
    EXPECT_EQ(watch.reads(), 1);
    return watch.calls();
  };
  EXPECT_THAT(calls(1), Contains(Key("aten::cos")));
  const std::map<std::string, int> few = calls(2);
  EXPECT_THAT(few, Not(Contains(Key("aten::cos"))));
  EXPECT_EQ(few.at("aten::linear"), 2 * 2);
  EXPECT_EQ(few.at("aten::addmm_"), 2 * 2);
  EXPECT_THAT(few, Not(Contains(Key("aten::flip"))));
  EXPECT_EQ(few.at("aten::scaled_dot_product_attention"), 2 * 2);
  EXPECT_EQ(calls(30), few);
}

TEST_F(AcceleratorTest, TakesTheFirstPackedKernelThatRunsAndIsRight) {
  // The CUDA kernels throw here, as they would on a GPU that they do not
  // support.
  std::vector<PackedKernel> kernels(accelerator::CudaKernels().begin(),
                                    accelerator::CudaKernels().end());
  kernels.insert(kernels.end(),
                 {{"wrong", StandIn<false>}, {"right", StandIn<true>}});
  Engine engine = Must(Engine::LoadOnto(
      accelerator::NewBackend(at::dtype(at::kFloat), kernels, 1), folder_));
  EXPECT_EQ(engine.notes()["attention"], "right");
  EXPECT_EQ(engine.notes()["wrong_kernels"], "wrong");
  packed_launches = 0;
  ExpectTheReferencesOutputs(engine);
  EXPECT_EQ(packed_launches, 2);
}

// A residual stream in bf16 would round away whatever the blocks add to this
// embedding.
TEST_F(AcceleratorTest, KeepsTheResidualStreamInFp32) {
  TinyModel model;
  for (float& value :
       model.tensors.at("esm.embeddings.word_embeddings.weight").values)
    value *= 1000;
  const std::string folder = model.Save();
  const auto first_layers_part = [&](const EngineOptions& options) {
    const Array layers = Must(Must(Engine::Load(folder, options))
                                  .Run(Sequences({10}), {Output::kLayers}))[0]
                             .at(Output::kLayers);
    Array part = layers.Rows(10, 10);
    std::ranges::transform(part.values, layers.values, part.values.begin(),
                           std::minus());
    return part;
  };
  const Array exact = first_layers_part(
      {.precision = Precision::kFp64, .backend = "reference"});
  const auto error = [&](const char* backend, const char* device) {
    return WorstError(first_layers_part({.precision = Precision::kBf16,
                                         .backend = backend,
                                         .device = device}),
                      exact);
  };
  EXPECT_LT(error("fast", "sim"), 0.1);
  EXPECT_GT(error("reference", "cpu"), 1);
}

TEST_F(AcceleratorTest, ASequenceOfNanSparesItsBucket) {
  Engine engine = Must(Engine::Load(folder_, {.device = "sim"}));
  const std::vector<Outputs> outputs =
      Must(engine.Run({TokenIds(9, kMaskId), TokenIds(8, 5)}, {Output::kMean}));
  EXPECT_TRUE(std::isnan(outputs[0].at(Output::kMean).values[0]));
  EXPECT_TRUE(std::isfinite(outputs[1].at(Output::kMean).values[0]));
}

TEST_F(AcceleratorTest, NamesWhatFallsBack) {
  const CpuFallbacks fallbacks =
      Must(Must(Engine::Load(folder_, {.device = "sim"})).FindCpuFallbacks());
  ASSERT_THAT(fallbacks, testing::ElementsAre(Key("other")));
  EXPECT_THAT(fallbacks.at("other"), Contains("aten::index_select"));
  EXPECT_TRUE(Must(Must(Engine::Load(folder_, {.backend = "reference"}))
                       .FindCpuFallbacks())
                  .empty());
}

TEST_F(AcceleratorTest, OutOfMemoryIsAnErrorThatItOutlives) {
  setenv("ESMARK_SIM_LACKS", "memory", 1);
  Engine engine = Must(Engine::Load(folder_, {.device = "sim"}));
  EXPECT_THAT(engine.Run(Sequences({12000}), {Output::kMean}).status(),
              FailsWith(absl::StatusCode::kResourceExhausted, "out of memory"));
  ABSL_EXPECT_OK(engine.Run(Sequences({10}), {Output::kMean}).status());
}

TEST(BucketsTest, HoldEachSequenceOnceWithLittlePadding) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    Batch batch;
    for (size_t count = 1 + random() % 300; count > 0; --count)
      batch.Add(TokenIds(30 + random() % 1000));
    const std::vector<accelerator::Bucket> buckets =
        accelerator::GroupByLength(batch);
    ASSERT_LE(buckets.size(), 17);
    std::vector<int> seen(batch.sequences());
    for (const auto& [length, sequences] : buckets) {
      for (const int i : sequences) {
        ++seen[i];
        ASSERT_TRUE(length >= batch.length(i) &&
                    length <= 1.25 * batch.length(i));
      }
    }
    ASSERT_THAT(seen, testing::Each(1));
  }
}

}  // namespace
}  // namespace esmark::internal
