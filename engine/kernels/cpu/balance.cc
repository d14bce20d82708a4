#include "engine/kernels/cpu/balance.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>
#include <vector>

#include "absl/types/span.h"

namespace esmark::internal::cpu {
namespace {

// Bounds the factor of a channel whose inputs or weights are all zero.
constexpr float kMaxLog2Factor = 40;

// Returns the sum of squares of each column's weights.
std::vector<float> ColumnSquares(absl::Span<const LinearRow> rows, int columns,
                                 Executor& executor) {
  constexpr int kColumnsPerTask = 256;
  std::vector<float> squares(columns);
  executor.ForEach(
      DivideUp(columns, kColumnsPerTask), [&](int task, Buffer& /*scratch*/) {
        const int first = task * kColumnsPerTask;
        const int count = std::min(kColumnsPerTask, columns - first);
        std::array<float, kColumnsPerTask> sums = {};
        for (const LinearRow& row : rows) {
          if (row.weights == nullptr) continue;
          const float* weights = row.weights + first;
          const float scale = row.scale;
          for (int i = 0; i < count; ++i)
            sums[i] += (weights[i] * scale) * (weights[i] * scale);
        }
        std::copy_n(sums.begin(), count, squares.begin() + first);
      });
  return squares;
}

// Returns 0 if none of `values` is finite.
float MedianOfFinite(std::vector<float> values) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

std::vector<float> OutputMagnitudes(const PackedNorm& norm) {
  std::vector<float> magnitudes(norm.width);
  for (int i = 0; i < norm.width; ++i)
    magnitudes[i] = std::hypot(norm.weight[i], norm.bias[i]);
  return magnitudes;
}

std::vector<float> OutputMagnitudes(absl::Span<const LinearRow> rows,
                                    absl::Span<const float> inputs,
                                    Executor& executor) {
  std::vector<float> magnitudes(rows.size());
  executor.ForEach(
      static_cast<int>(rows.size()), [&](int output, Buffer& /*scratch*/) {
        const LinearRow& row = rows[output];
        if (row.weights == nullptr) return;
        const float squares = std::transform_reduce(
            inputs.begin(), inputs.end(), row.weights, row.bias * row.bias,
            std::plus(), [](float input, float weight) {
              return (input * weight) * (input * weight);
            });
        magnitudes[output] = std::sqrt(squares);
      });
  return magnitudes;
}

std::vector<float> BalancingFactors(absl::Span<const float> inputs,
                                    absl::Span<const LinearRow> rows,
                                    Executor& executor) {
  const auto count = static_cast<int>(inputs.size());
  const std::vector<float> squares = ColumnSquares(rows, count, executor);
  // The log2 of the factor that would make each input as large as its weights.
  std::vector<float> bits(count);
  for (int i = 0; i < count; ++i)
    bits[i] = std::log2(inputs[i] / std::sqrt(squares[i])) / 2;
  const float median = MedianOfFinite(bits);

  std::vector<float> factors(count, 1);
  for (int i = 0; i < count; ++i) {
    const float imbalance = bits[i] - median;
    if (!std::isnan(imbalance))
      factors[i] = std::exp2(
          std::round(std::clamp(imbalance, -kMaxLog2Factor, kMaxLog2Factor)));
  }
  return factors;
}

}  // namespace esmark::internal::cpu
