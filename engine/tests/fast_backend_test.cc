// Compares the fast backend with the reference one in fp64. It covers every
// number format of every instruction set that this machine has, and an
// emulation of every other format.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/types/span.h"
#include "base/testing.h"
#include "engine/engine.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/kernels/cpu/emulation.h"
#include "engine/testing/tiny_model.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::esmark::internal::cpu::Format;

constexpr std::array kAllOutputs = {Output::kLogits, Output::kHidden,
                                    Output::kMean, Output::kLayers};

std::vector<TokenIds> RandomSequences(absl::Span<const int> lengths) {
  std::mt19937 random(1);
  std::vector<TokenIds> sequences;
  for (const int length : lengths) {
    TokenIds& ids = sequences.emplace_back(length);
    for (int32_t& id : ids) id = static_cast<int32_t>(random() % 33);
    ids[0] = kClsId;
  }
  return sequences;
}

Array RandomArray(std::vector<int64_t> shape, float deviation, int seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, deviation);
  Array array(std::move(shape));
  // Multiples of 1/8 of this size are exact in every format.
  for (float& value : array.values) value = std::round(8 * normal(random)) / 8;
  return array;
}

class FastBackendTest
    : public testing::TestWithParam<std::tuple<cpu::Isa, Format>> {
 protected:
  static Engine Fast(const std::string& folder, int threads = 2,
                     int batch_tokens = 0) {
    const auto& [isa, format] = GetParam();
    return Must(Engine::LoadOnto(cpu::NewBackend(isa, format, threads), folder,
                                 {.batch_tokens = batch_tokens}));
  }
  static Engine Fast(const TinyModel& model, int threads = 2,
                     int batch_tokens = 0) {
    return Fast(model.Save(), threads, batch_tokens);
  }

  static Engine Exact(const std::string& folder) {
    return Must(Engine::Load(
        folder,
        {.precision = Precision::kFp64, .backend = "reference", .threads = 1}));
  }
  static Engine Exact(const TinyModel& model) { return Exact(model.Save()); }

  static double Tolerance() {
    constexpr std::array kByFormat = {1e-5, 8e-3, 8e-2, 6e-2, 3e-3, 0.2, 0.2};
    static_assert(kByFormat.size() == cpu::kFormats.size());
    return kByFormat[static_cast<int>(std::get<Format>(GetParam()))];
  }

  template <typename Model>
  static void ExpectMatch(const Model& model, absl::Span<const int> lengths) {
    const std::vector<TokenIds> sequences = RandomSequences(lengths);
    const auto actual = Must(Fast(model).Run(sequences, kAllOutputs));
    const auto expected = Must(Exact(model).Run(sequences, kAllOutputs));
    for (size_t i = 0; i < sequences.size(); ++i) {
      for (const Output output : kAllOutputs) {
        EXPECT_LE(WorstError(actual[i].at(output), expected[i].at(output)),
                  Tolerance())
            << Name(output) << " of length " << lengths[i];
      }
    }
  }

  static double OperatorError(std::string_view name, const Arrays& inputs) {
    const TinyModel model;
    return WorstError(Must(Fast(model).RunOperator(name, inputs)),
                      Must(Exact(model).RunOperator(name, inputs)));
  }
};

TEST_P(FastBackendTest, MatchesAtEveryLengthAndOffsetWithinATile) {
  std::vector<int> lengths(100);
  std::iota(lengths.begin(), lengths.end(), 1);
  lengths.insert(lengths.end(), {127, 128, 129, 257});
  ExpectMatch(TinyModel(), lengths);
}

TEST_P(FastBackendTest, MatchesWhereSumsAreCutIntoChunks) {
  ExpectMatch(TinyModel(48, 2, 2900), {5, 130});
}

// Multiplies channel 5 of one layer's output by `factor`, and divides the
// weights of the layers that read it. The model then computes what it did
// before.
void UnbalanceChannel(TinyModel& model, const std::string& writer,
                      const std::vector<std::string>& readers, float factor) {
  constexpr int kChannel = 5;
  const std::string layer = "esm.encoder.layer.0.";
  Array& weight = model.tensors.at(layer + writer + ".weight");
  const size_t row_size = weight.values.size() / weight.shape[0];
  for (size_t i = 0; i < row_size; ++i)
    weight.values[kChannel * row_size + i] *= factor;
  model.tensors.at(layer + writer + ".bias").values[kChannel] *= factor;
  for (const std::string& reader : readers) {
    Array& weights = model.tensors.at(layer + reader + ".weight");
    for (int64_t row = 0; row < weights.rows(); ++row)
      weights.row(row)[kChannel] /= factor;
  }
}

TEST_P(FastBackendTest, MatchesWithAnOutlierChannel) {
  if (std::get<Format>(GetParam()) == Format::kFp16Weights)
    GTEST_SKIP() << "such weights are beyond the range of fp16";
  const std::map<std::string, std::vector<std::string>> readers_by_writer = {
      {"attention.LayerNorm",
       {"attention.self.query", "attention.self.key", "attention.self.value"}},
      {"attention.self.value", {"attention.output.dense"}},
      {"LayerNorm", {"intermediate.dense"}},
  };
  for (const auto& [writer, readers] : readers_by_writer) {
    for (const float factor : {0x1p14f, 0x1p-14f}) {
      SCOPED_TRACE(absl::StrCat(writer, " times ", factor));
      TinyModel model;
      UnbalanceChannel(model, writer, readers, factor);
      ExpectMatch(model, {40});
    }
  }
}

TEST_P(FastBackendTest, GivesTheSameBitsInAnyBatchOnAnyThreads) {
  const TinyModel model(48, 2, 1300);
  std::vector<TokenIds> sequences = RandomSequences({3, 700, 49, 1, 16, 131});
  // Masks alone give NaN, which must stay within their own sequence.
  sequences.insert(sequences.begin() + 3, TokenIds(5, kMaskId));
  const auto alone =
      Must(Fast(model, 1, /*batch_tokens=*/1).Run(sequences, kAllOutputs));
  for (const int threads : {1, 2, 3, 8, 64}) {
    const auto batched = Must(Fast(model, threads).Run(sequences, kAllOutputs));
    for (const int i : {0, 1, 2, 4, 5, 6}) {
      EXPECT_TRUE(batched[i] == alone[i])
          << "sequence " << i << ", threads " << threads;
    }
  }
}

// This model's heads and feed-forward size need padding, and its residual
// branches are scaled.
constexpr char kEsmC[] = "data/families/esmc";

TEST_P(FastBackendTest, MatchesWithQkNormAndSwiGlu) {
  ExpectMatch(std::string(kEsmC), {1, 2, 9, 17, 24, 49, 130});
  // With so few tokens, the first layer uses a matmul instead of the lookup.
  ExpectMatch(std::string(kEsmC), {7});
}

TEST_P(FastBackendTest, QkNormAndSwiGluGiveTheSameBitsInAnyBatch) {
  const std::vector<TokenIds> sequences =
      RandomSequences({3, 1700, 49, 1, 16, 131});
  const auto alone =
      Must(Fast(kEsmC, 1, /*batch_tokens=*/1).Run(sequences, kAllOutputs));
  for (const int threads : {1, 2, 8})
    EXPECT_TRUE(Must(Fast(kEsmC, threads).Run(sequences, kAllOutputs)) == alone)
        << threads;
}

TEST_P(FastBackendTest, ProjectsEachDistinctTokenOnceWithTheSameBits) {
  const TinyModel model;
  const Engine engine = Fast(model);
  // Ids 0 to 31, and no mask, so that all have one dropout scale.
  TokenIds ids(32);
  std::iota(ids.begin(), ids.end(), 0);
  const Outputs multiplied = Must(engine.Run({ids}, kAllOutputs)).front();
  EXPECT_EQ(engine.skipped_operations(), 0);

  const auto looked_up = Must(engine.Run({ids, ids, ids}, kAllOutputs));
  EXPECT_EQ(engine.skipped_operations(), 64 * 3 * 2 * 36 * 36);
  for (const Outputs& outputs : looked_up) EXPECT_TRUE(outputs == multiplied);

  // A mask changes the scale of the other tokens in its sequence.
  const TokenIds masked = {0, 5, kMaskId, 6, 2};
  EXPECT_TRUE(Must(engine.Run({ids, masked, ids, ids}, kAllOutputs))[1] ==
              Must(engine.Run({masked}, kAllOutputs))[0]);
}

TEST_P(FastBackendTest, AttentionSurvivesAGuessThatIsFarTooLow) {
  Arrays inputs = {{"query", RandomArray({150, 2, 12}, 0.5, 1)},
                   {"key", RandomArray({150, 2, 12}, 0.5, 2)},
                   {"value", RandomArray({150, 2, 12}, 1, 3)}};
  // Two late keys score 256 above all others, for one query only.
  for (int token = 0; token < 150; ++token) {
    inputs["query"].row(2 * int64_t{token})[0] = token == 30 ? 16 : 0;
    inputs["key"].row(2 * int64_t{token})[0] =
        token == 100 || token == 140 ? 16 : 0;
  }
  // Scores this large have a rounding error of 3e-5 themselves.
  EXPECT_LE(OperatorError("attention", inputs), 1e-3 + Tolerance());
}

// Equal features give the largest scores, and equal weights the largest sums.
TEST_P(FastBackendTest, AttentionHoldsTheLargestSums) {
  for (const float query : {-4.0f, 4.0f}) {
    Arrays inputs;
    for (const auto& [name, value] :
         {std::pair("query", query), {"key", 2.0f}, {"value", -3.0f}})
      std::ranges::fill((inputs[name] = Array({201, 1, 128})).values, value);
    EXPECT_LE(OperatorError("attention", inputs), Tolerance()) << query;
    // One key is as far from the others as can be.
    std::ranges::fill(inputs["key"].row(150), -2);
    std::ranges::fill(inputs["value"].row(150), 1);
    EXPECT_LE(OperatorError("attention", inputs), Tolerance()) << query;
  }
}

TEST_P(FastBackendTest, AttentionToleratesAnOutlierChannelInTheKeys) {
  Arrays inputs = {{"query", RandomArray({150, 1, 16}, 0.5, 1)},
                   {"key", RandomArray({150, 1, 16}, 0.5, 2)},
                   {"value", RandomArray({150, 1, 16}, 1, 3)}};
  const double plain_error = OperatorError("attention", inputs);
  for (int token = 0; token < 150; ++token) {
    inputs["query"].row(token)[5] *= 0x1p-14f;
    inputs["key"].row(token)[5] *= 0x1p14f;
  }
  EXPECT_LE(OperatorError("attention", inputs), 1.01 * plain_error);
}

TEST_P(FastBackendTest, EachOperatorMatchesAlone) {
  const Array x = RandomArray({53, 30}, 2, 1);
  Array heads = x;
  heads.shape = {53, 3, 10};
  const Array bias = RandomArray({30}, 1, 2);
  Array epsilon({1});
  epsilon.values = {0.5};
  const std::map<std::string, Arrays> cases = {
      {"linear",
       {{"x", x}, {"weight", RandomArray({30, 30}, 1, 3)}, {"bias", bias}}},
      {"layer-norm",
       {{"x", x}, {"weight", bias}, {"bias", bias}, {"epsilon", epsilon}}},
      {"gelu", {{"x", x}}},
      {"rotary", {{"x", heads}, {"inv_freq", RandomArray({5}, 1, 4)}}},
  };
  for (const auto& [name, inputs] : cases) {
    EXPECT_LE(OperatorError(name, inputs), Tolerance()) << name;
  }
}

TEST_P(FastBackendTest, GeluFollowsErfEverywhere) {
  Array x({512, 8});
  for (int i = 0; i < 4096; ++i)
    x.values[i] = static_cast<float>(i - 2048) / 128;
  x.values.front() = -0x1p100f;
  x.values.back() = 0x1p100f;
  const Array y = Must(Fast(TinyModel()).RunOperator("gelu", {{"x", x}}));
  const cpu::FormatTraits& format = cpu::TraitsOf(std::get<Format>(GetParam()));
  const double floor = format.features_per_step == 1 ? 1e-7 : 1e-4;
  const double share = format.features_per_lane == 1 ? 1e-7 : 1e-2;
  for (int i = 0; i < 4096; ++i) {
    const double exact =
        x.values[i] * std::erfc(-x.values[i] / std::numbers::sqrt2) / 2;
    ASSERT_NEAR(y.values[i], exact, floor + share * std::abs(exact))
        << x.values[i];
  }
}

// Tolerance() bounds the worst element, which in int8 is too loose to reveal a
// small bias. Rounding errors cancel over many outputs, but a bias does not.
TEST_P(FastBackendTest, LinearHasNeitherGainNorOffset) {
  Arrays inputs = {{"x", RandomArray({200, 96}, 64, 1)},
                   {"weight", RandomArray({200, 96}, 64, 2)},
                   {"bias", Array({200})}};
  // Like the outputs of GELU, these features have a positive mean.
  for (float& value : inputs["x"].values) value += 32;
  const TinyModel model;
  const Array actual = Must(Fast(model).RunOperator("linear", inputs));
  const Array exact = Must(Exact(model).RunOperator("linear", inputs));
  double sum_of_errors = 0;
  double error_along_exact = 0;
  double sum_of_squares = 0;
  for (size_t i = 0; i < exact.values.size(); ++i) {
    const double error = actual.values[i] - exact.values[i];
    sum_of_errors += error;
    error_along_exact += error * exact.values[i];
    sum_of_squares += std::pow(exact.values[i], 2);
  }
  const auto count = static_cast<double>(exact.values.size());
  EXPECT_NEAR(error_along_exact / sum_of_squares, 0, 1e-3);
  EXPECT_NEAR(sum_of_errors / std::sqrt(count * sum_of_squares), 0, 1e-3);
}

// Equal features times equal weights give the largest sum that fixed point must
// hold.
TEST_P(FastBackendTest, LinearHoldsTheLargestSumsAndAnyScale) {
  for (const float scale : {0x1p-40f, 1.0f, -0x1p40f}) {
    Array x({3, 2600});
    Array weight({2, 2600});
    std::ranges::fill(x.values, scale);
    std::ranges::fill(weight.values, 1);
    EXPECT_LE(
        OperatorError("linear",
                      {{"x", x}, {"weight", weight}, {"bias", Array({2})}}),
        Tolerance())
        << scale;
  }
}

TEST_P(FastBackendTest, LinearDoesNotHideWhatIsNotFinite) {
  for (const char* damaged : {"x", "weight"}) {
    for (const float value : {NAN, INFINITY}) {
      Arrays inputs = {{"x", RandomArray({2, 30}, 1, 1)},
                       {"weight", RandomArray({2, 30}, 1, 2)},
                       {"bias", Array({2})}};
      inputs[damaged].values[7] = value;
      const Array y = Must(Fast(TinyModel()).RunOperator("linear", inputs));
      EXPECT_FALSE(std::isfinite(y.values.front()))
          << damaged << " has " << value;
      EXPECT_TRUE(std::isfinite(y.values.back()))
          << damaged << " has " << value;
    }
  }
}

// The NaNs that x86 generates have their sign bit set.
TEST_P(FastBackendTest, GeluAndAttentionDoNotHideNan) {
  Engine engine = Fast(TinyModel());
  for (const float nan : {NAN, -NAN}) {
    Array x({1, 16});
    x.values[0] = nan;
    EXPECT_TRUE(
        std::isnan(Must(engine.RunOperator("gelu", {{"x", x}})).values[0]));
    for (const char* damaged : {"query", "key"}) {
      const Array sound = RandomArray({5, 1, 16}, 1, 1);
      Arrays inputs = {{"query", sound}, {"key", sound}, {"value", sound}};
      inputs[damaged].values[0] = nan;
      EXPECT_FALSE(std::isfinite(
          Must(engine.RunOperator("attention", inputs)).values[0]))
          << damaged;
    }
  }
}

// Softmax estimates its maximum from the first keys, so that estimate does not
// reveal a NaN in a later key.
TEST_P(FastBackendTest, AttentionDoesNotHideNanInALateKey) {
  const Engine engine = Fast(TinyModel());
  for (const float nan : {NAN, -NAN}) {
    const Array sound = RandomArray({40, 1, 16}, 1, 1);
    Arrays inputs = {{"query", sound}, {"key", sound}, {"value", sound}};
    inputs["key"].row(30)[0] = nan;
    EXPECT_FALSE(
        std::isfinite(Must(engine.RunOperator("attention", inputs)).values[0]));
  }
}

std::string NameOf(
    const testing::TestParamInfo<FastBackendTest::ParamType>& test) {
  const auto& [isa, format] = test.param;
  return absl::StrCat(absl::StrReplaceAll(isa.name, {{"-", "_"}}), "_",
                      cpu::TraitsOf(format).name);
}

std::vector<FastBackendTest::ParamType> EveryIsaAndFormat() {
  std::vector<FastBackendTest::ParamType> all;
  for (const cpu::Isa& isa : cpu::IsasWithEmulation()) {
    for (size_t index = 0; index < cpu::kFormats.size(); ++index) {
      const auto format = static_cast<Format>(index);
      if (isa.Has(format)) all.emplace_back(isa, format);
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(EveryIsa, FastBackendTest,
                         testing::ValuesIn(EveryIsaAndFormat()), NameOf);

}  // namespace

}  // namespace esmark::internal
