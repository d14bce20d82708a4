#include "engine/kernels/cpu/self_check.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "base/array.h"
#include "engine/kernels/cpu/workspace.h"

namespace esmark::internal::cpu {
namespace {

// This covers one whole tile of the widest vectors, and part of another.
constexpr int kSampleTokens = 53;
// This covers several matrix-unit instructions, and part of another.
constexpr int kSampleWidth = 104;
constexpr int kSampleHeadSize = 24;

struct Sample {
  Operator op;
  Arrays inputs;
  Array expected;
};

// Returns an array of random values from -1 to 1.
Array RandomArray(std::vector<int64_t> shape, std::mt19937& random) {
  Array array(std::move(shape));
  for (float& value : array.values)
    value = static_cast<float>(random() % 129) / 64 - 1;
  return array;
}

double DotProduct(absl::Span<const float> a, absl::Span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Sample LinearSample(std::mt19937& random) {
  constexpr int kOutputs = 56;
  const Array x = RandomArray({kSampleTokens, kSampleWidth}, random);
  const Array weight = RandomArray({kOutputs, kSampleWidth}, random);
  const Array bias = RandomArray({kOutputs}, random);
  Array y({kSampleTokens, kOutputs});
  for (int token = 0; token < kSampleTokens; ++token) {
    for (int i = 0; i < kOutputs; ++i) {
      y.row(token)[i] = static_cast<float>(
          bias.values[i] + DotProduct(x.row(token), weight.row(i)));
    }
  }
  return {Operator::kLinear, {{"x", x}, {"weight", weight}, {"bias", bias}}, y};
}

Sample LayerNormSample(std::mt19937& random) {
  const Array x = RandomArray({kSampleTokens, kSampleWidth}, random);
  const Array weight = RandomArray({kSampleWidth}, random);
  const Array bias = RandomArray({kSampleWidth}, random);
  Array y = x;
  for (int token = 0; token < kSampleTokens; ++token) {
    const absl::Span<const float> row = x.row(token);
    const double mean = std::reduce(row.begin(), row.end(), 0.0) / kSampleWidth;
    const double deviation =
        std::sqrt(DotProduct(row, row) / kSampleWidth - mean * mean);
    for (int i = 0; i < kSampleWidth; ++i) {
      y.row(token)[i] = static_cast<float>(
          (row[i] - mean) / deviation * weight.values[i] + bias.values[i]);
    }
  }
  return {
      Operator::kLayerNorm,
      {{"x", x}, {"weight", weight}, {"bias", bias}, {"epsilon", Array({1})}},
      y};
}

Sample GeluSample(std::mt19937& random) {
  Array x = RandomArray({kSampleTokens, kSampleWidth}, random);
  for (float& value : x.values) value *= 4;
  Array y = x;
  for (float& value : y.values)
    value *= std::erfc(-value / std::numbers::sqrt2_v<float>) / 2;
  return {Operator::kGelu, {{"x", x}}, y};
}

Sample RotarySample(std::mt19937& random) {
  constexpr int kHalf = kSampleHeadSize / 2;
  const Array x = RandomArray({kSampleTokens, 1, kSampleHeadSize}, random);
  const Array inv_freq = RandomArray({kHalf}, random);
  Array y = x;
  for (int token = 0; token < kSampleTokens; ++token) {
    for (int i = 0; i < kHalf; ++i) {
      const float angle = static_cast<float>(token) * inv_freq.values[i];
      const float first = x.row(token)[i];
      const float second = x.row(token)[i + kHalf];
      y.row(token)[i] = first * std::cos(angle) - second * std::sin(angle);
      y.row(token)[i + kHalf] =
          second * std::cos(angle) + first * std::sin(angle);
    }
  }
  return {Operator::kRotary, {{"x", x}, {"inv_freq", inv_freq}}, y};
}

Sample AttentionSample(std::mt19937& random) {
  const std::vector<int64_t> shape = {kSampleTokens, 1, kSampleHeadSize};
  const Array query = RandomArray(shape, random);
  const Array key = RandomArray(shape, random);
  const Array value = RandomArray(shape, random);
  Array y(shape);
  std::vector<double> weights(kSampleTokens);
  for (int token = 0; token < kSampleTokens; ++token) {
    for (int other = 0; other < kSampleTokens; ++other)
      weights[other] = std::exp(DotProduct(query.row(token), key.row(other)));
    const double total = std::reduce(weights.begin(), weights.end());
    for (int other = 0; other < kSampleTokens; ++other) {
      for (int i = 0; i < kSampleHeadSize; ++i) {
        y.row(token)[i] +=
            static_cast<float>(weights[other] / total * value.row(other)[i]);
      }
    }
  }
  return {Operator::kAttention,
          {{"query", query}, {"key", key}, {"value", value}},
          y};
}

// Returns whether every error is at most `tolerance` times the largest expected
// magnitude.
bool IsClose(const Array& actual, const Array& expected, float tolerance) {
  const auto [lowest, highest] = std::ranges::minmax(expected.values);
  const float limit = tolerance * std::max(-lowest, highest);
  return std::ranges::equal(
      actual.values, expected.values,
      [limit](float a, float b) { return std::abs(a - b) <= limit; });
}

}  // namespace

bool PassesSelfCheck(const Isa& isa, Format format) {
  CpuWorkspace workspace(isa, format, /*threads=*/1, std::chrono::seconds(0));
  const float tolerance = format == Format::kFp32 ? 1e-4f : 2e-2f;
  std::mt19937 random(1);
  for (const auto make : {LinearSample, LayerNormSample, GeluSample,
                          RotarySample, AttentionSample}) {
    const auto [op, inputs, expected] = make(random);
    if (!IsClose(workspace.RunOperator(op, inputs), expected, tolerance))
      return false;
  }
  return true;
}

}  // namespace esmark::internal::cpu
