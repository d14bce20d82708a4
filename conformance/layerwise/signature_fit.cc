#include "conformance/layerwise/signature_fit.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "absl/types/span.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

using Matrix = std::vector<std::vector<double>>;

// No token or feature gets more than this many times the typical weight.
constexpr double kMostWeight = 20;

// A signature counts as linearly dependent on others if they leave less than
// this fraction of its squared norm unexplained.
constexpr double kLeastIndependence = 1e-6;

Array Centred(const Array& layers, int layer) {
  Array rows = LayerOf(layers, layer);
  const int64_t tokens = rows.rows();
  std::vector<double> sums(rows.columns());
  for (int64_t token = 0; token < tokens; ++token)
    std::ranges::transform(sums, rows.row(token), sums.begin(), std::plus());
  for (int64_t token = 0; token < tokens; ++token) {
    std::ranges::transform(
        rows.row(token), sums, rows.row(token).begin(),
        [=](float value, double sum) {
          return static_cast<float>(value - sum / static_cast<double>(tokens));
        });
  }
  return rows;
}

// Replaces each element of `squares`, a sum of `terms` squared values, with the
// reciprocal of those values' RMS.
void InvertRms(std::vector<double>& squares, int64_t terms) {
  const double typical = std::reduce(squares.begin(), squares.end()) /
                         static_cast<double>(squares.size());
  for (double& sum : squares) {
    const double bounded = std::max(sum, typical / (kMostWeight * kMostWeight));
    // A layer with zero error has no noise to weight by, and no fault.
    sum = bounded == 0 ? 0 : std::sqrt(static_cast<double>(terms) / bounded);
  }
}

// Returns a weight for each element of `error`.
std::vector<double> WeightsFor(const Array& error) {
  const size_t width = error.columns();
  std::vector<double> by_token(error.rows());
  for (size_t i = 0; i < error.values.size(); ++i)
    by_token[i / width] += std::pow(double{error.values[i]}, 2);
  InvertRms(by_token, error.columns());
  std::vector<double> by_feature(width);
  for (size_t i = 0; i < error.values.size(); ++i)
    by_feature[i % width] += std::pow(error.values[i] * by_token[i / width], 2);
  InvertRms(by_feature, error.rows());
  std::vector<double> weights;
  weights.reserve(error.values.size());
  for (const double token : by_token) {
    for (const double feature : by_feature) weights.push_back(token * feature);
  }
  return weights;
}

// Applies the sweep operator of linear regression. `matrix` starts as the Gram
// matrix of all variables. Once the predictors have been swept, their diagonal
// entries are minus those of their inverse Gram matrix, the response's column
// holds their coefficients, and the response's diagonal entry is the residual
// sum of squares.
void Sweep(Matrix& matrix, size_t pivot) {
  const std::vector<double> row = matrix[pivot];
  for (size_t i = 0; i < row.size(); ++i) {
    for (size_t j = 0; j < row.size(); ++j)
      matrix[i][j] -= row[i] * row[j] / row[pivot];
  }
  for (size_t i = 0; i < row.size(); ++i)
    matrix[i][pivot] = matrix[pivot][i] = row[i] / row[pivot];
  matrix[pivot][pivot] = -1 / row[pivot];
}

}  // namespace

bool ShowsFault(const Coefficient& coefficient, const Coefficient& later) {
  // Of the correct implementations that set the budgets, none gives a visible
  // coefficient above 0.35.
  constexpr double kMostCoefficientError = 0.4;
  constexpr double kLeastVisibility = 0.06;
  // The first layer has only about 20 distinct inputs, so its rounding errors
  // repeat instead of averaging out, and can resemble a faint signature.
  const double least = later.visibility >= kLeastVisibility
                           ? kLeastVisibility
                           : 2 * kLeastVisibility;
  return std::abs(coefficient.value - 1) <= kMostCoefficientError &&
         coefficient.visibility >= least;
}

SignatureFit::SignatureFit(const Array& error,
                           absl::Span<const Array> signatures, int first,
                           int count)
    : gram_matrix_(signatures.size() + 1,
                   std::vector<double>(signatures.size() + 1)) {
  for (int layer = first; layer < first + count; ++layer)
    AddLayer(error, signatures, layer);
}

void SignatureFit::AddLayer(const Array& error,
                            absl::Span<const Array> signatures, int layer) {
  const std::vector<double> weights = WeightsFor(Centred(error, layer));
  Matrix vectors(gram_matrix_.size(), weights);
  for (size_t i = 0; i < vectors.size(); ++i) {
    const Array rows =
        Centred(i < signatures.size() ? signatures[i] : error, layer);
    std::ranges::transform(weights, rows.values, vectors[i].begin(),
                           std::multiplies());
    for (size_t j = 0; j <= i; ++j) {
      gram_matrix_[j][i] = gram_matrix_[i][j] += std::transform_reduce(
          vectors[i].begin(), vectors[i].end(), vectors[j].begin(), 0.0);
    }
  }
}

SignatureFit::Solution SignatureFit::Solve(absl::Span<const int> free,
                                           absl::Span<const int> fixed) const {
  Matrix all = gram_matrix_;
  const size_t error = all.size() - 1;
  for (const int signature : fixed) {
    for (std::vector<double>& row : all) row[error] -= row[signature];
    std::ranges::transform(all[error], all[signature], all[error].begin(),
                           std::minus());
  }
  std::vector<bool> swept(all.size());
  for (const int signature : free) {
    swept[signature] = all[signature][signature] >
                       kLeastIndependence * gram_matrix_[signature][signature];
    if (swept[signature]) Sweep(all, signature);
  }
  Solution solution = {.unexplained =
                           std::sqrt(std::max(all[error][error], 0.0))};
  for (const int signature : free) {
    Coefficient& coefficient = solution.coefficients.emplace_back();
    if (!swept[signature]) continue;
    coefficient = {
        all[signature][error],
        1 / std::sqrt(-all[signature][signature]) / solution.unexplained};
  }
  return solution;
}

}  // namespace esmark::internal::conformance
