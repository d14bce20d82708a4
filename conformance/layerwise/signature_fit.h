// Finds faults by linear regression. Rounding error has no preferred direction,
// but a fault has one: its signature, which is the change that it causes in a
// layer's output. Regressing an error on signatures finds faults that are far
// smaller than the rounding error.

#ifndef ESMARK_CONFORMANCE_LAYERWISE_SIGNATURE_FIT_H_
#define ESMARK_CONFORMANCE_LAYERWISE_SIGNATURE_FIT_H_

#include <vector>

#include "absl/types/span.h"
#include "base/array.h"

namespace esmark::internal::conformance {

// The fitted coefficient of one signature in an error.
struct Coefficient {
  // Near 0 without the fault, and near 1 with it.
  double value = 0;
  // The norm of the signature divided by that of the unexplained error. If this
  // ratio is small, `value` is mostly noise.
  double visibility = 0;
};

// Returns whether a fault is to be named. `coefficient` is from a fit of all
// layers, and `later` from a fit without the embedding and the first layer.
bool ShowsFault(const Coefficient& coefficient, const Coefficient& later);

// A weighted least-squares fit of one error to a set of signatures.
class SignatureFit {
 public:
  struct Solution {
    std::vector<Coefficient> coefficients;  // One for each free signature.
    double unexplained = 0;                 // The norm of the residual.
  };

  // All arrays are [layers, tokens, features], and only the `count` layers from
  // `first` on are used.
  //
  // Each feature's mean is removed, since a rounded bias shifts all tokens
  // alike. Tokens and features are then weighted to have equally large errors,
  // since a few outliers would otherwise dominate the fit.
  SignatureFit(const Array& error, absl::Span<const Array> signatures,
               int first, int count);

  // Subtracts the signatures in `fixed` with a coefficient of 1, and fits those
  // in `free` to the remainder by least squares. Both hold indices of
  // signatures. A signature that is zero, or is a linear combination of earlier
  // ones, gets a Coefficient of zeros.
  Solution Solve(absl::Span<const int> free,
                 absl::Span<const int> fixed = {}) const;

 private:
  void AddLayer(const Array& error, absl::Span<const Array> signatures,
                int layer);

  // The Gram matrix of the weighted vectors: the signatures, and then the
  // error.
  std::vector<std::vector<double>> gram_matrix_;
};

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_LAYERWISE_SIGNATURE_FIT_H_
