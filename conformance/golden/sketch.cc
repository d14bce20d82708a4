#include "conformance/golden/sketch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "absl/types/span.h"
#include "result/statistics.h"

namespace esmark::internal::conformance {
namespace {

constexpr int kProjections = 8;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// The embedding of a mask is zero, which would make its relative error
// infinite. So no norm counts as less than this fraction of the typical one.
constexpr double kNormFloor = 0.1;

// Bit k of the result is the sign of feature `index` in direction k.
uint64_t SplitMix64(uint64_t index) {
  uint64_t z = (index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

float Norm(absl::Span<const float> row) {
  double squares = 0;
  for (const double value : row) squares += value * value;
  return static_cast<float>(std::sqrt(squares));
}

}  // namespace

Array Sketch(const Array& output) {
  std::vector<std::array<double, kProjections>> directions(output.columns());
  for (size_t i = 0; i < directions.size(); ++i) {
    for (int k = 0; k < kProjections; ++k) {
      directions[i][k] =
          ((SplitMix64(i) >> k & 1) != 0 ? 1 : -1) / std::sqrt(kProjections);
    }
  }
  Array sketch({output.rows(), kProjections + 1});
  for (int64_t row = 0; row < output.rows(); ++row) {
    const absl::Span<const float> values = output.row(row);
    std::array<double, kProjections> sums = {};
    for (size_t i = 0; i < values.size(); ++i) {
      for (int k = 0; k < kProjections; ++k)
        sums[k] += values[i] * directions[i][k];
    }
    std::ranges::copy(sums, sketch.row(row).begin());
    sketch.row(row).back() = Norm(values);
  }
  return sketch;
}

Array WholeSketch(const Array& output) {
  Array sketch({output.rows(), output.columns() + 1});
  for (int64_t row = 0; row < output.rows(); ++row) {
    std::ranges::copy(output.row(row), sketch.row(row).begin());
    sketch.row(row).back() = Norm(output.row(row));
  }
  return sketch;
}

Array LayerOf(const Array& layers, int layer) {
  if (layers.shape.size() != 3 || layer >= layers.shape[0]) return {};
  return layers.Rows(layer * layers.shape[1], layers.shape[1]);
}

SketchError Compare(const Array& actual, const Array& truth) {
  if (truth.values.empty() || actual.shape != truth.shape)
    return {kNan, kNan, kNan, kNan, kNan};
  double truth_squares = 0;
  for (int64_t row = 0; row < truth.rows(); ++row) {
    truth_squares += std::pow(truth.row(row).back(), 2);
  }
  const double floor =
      kNormFloor * std::sqrt(truth_squares / static_cast<double>(truth.rows()));

  SketchError error;
  double error_squares = 0;
  double actual_squares = 0;
  for (int64_t row = 0; row < truth.rows(); ++row) {
    const absl::Span<const float> a = actual.row(row);
    const absl::Span<const float> b = truth.row(row);
    double along = 0;
    for (size_t i = 0; i + 1 < a.size(); ++i)
      along += std::pow(double{a[i]} - b[i], 2);
    // The change of the norm is a second lower bound on the distance.
    const double across = std::pow(double{a.back()} - b.back(), 2);
    const double squares =
        std::isfinite(along + across) ? std::max(along, across) : kNan;
    error_squares += squares;
    actual_squares += std::pow(a.back(), 2);
    const double norm = std::max<double>(b.back(), floor);
    error.by_token.push_back(std::sqrt(squares) / norm);
    error.worst_norm = std::max(error.worst_norm, std::sqrt(across) / norm);
  }
  error.rms = std::sqrt(error_squares / truth_squares);
  if (!std::isfinite(error.rms)) {
    error.worst_token = error.median_token = error.worst_norm = error.gain =
        kNan;
    return error;
  }
  error.worst_token = std::ranges::max(error.by_token);
  error.median_token = Median(error.by_token);
  error.gain = std::sqrt(actual_squares / truth_squares);
  return error;
}

std::vector<double> Difference(const Array& actual, const Array& truth) {
  std::vector<double> difference;
  for (int64_t row = 0; actual.shape == truth.shape && row < truth.rows();
       ++row) {
    for (int64_t i = 0; i + 1 < truth.columns(); ++i) {
      difference.push_back(double{actual.row(row)[i]} - truth.row(row)[i]);
    }
  }
  return difference;
}

double ShareOf(const std::vector<double>& direction,
               const std::vector<double>& error) {
  if (direction.size() != error.size()) return kNan;
  const auto along = [&](const std::vector<double>& other) {
    return std::inner_product(direction.begin(), direction.end(), other.begin(),
                              0.0);
  };
  return along(error) / along(direction);
}

}  // namespace esmark::internal::conformance
