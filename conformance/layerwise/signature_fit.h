// Rounding has no preferred direction, and a fault has one: its signature,
// which is how it moves a layer's output. Regressing an error on signatures
// finds faults that are far smaller than the rounding around them.

#ifndef ESMARK_CONFORMANCE_LAYERWISE_SIGNATURE_FIT_H_
#define ESMARK_CONFORMANCE_LAYERWISE_SIGNATURE_FIT_H_

#include <vector>

#include "absl/types/span.h"
#include "base/array.h"

namespace esmark::conformance {

// How much of one signature an error holds.
struct Share {
  // Near 0 without the fault, and near 1 with it.
  double value = 0;
  // The size of the signature, over that of the error that nothing explains.
  // If it is small, `value` is mostly chance.
  double visibility = 0;
};

class SignatureFit {
 public:
  struct Solution {
    std::vector<Share> shares;  // One for each free signature.
    double unexplained = 0;     // The size of what is left of the error.
  };

  // All arrays are [layers, tokens, features], and only the `count` layers from
  // `first` on are used.
  //
  // Each feature's mean is removed, since a rounded bias shifts all tokens
  // alike. Tokens and features are then weighted so that the error is equally
  // large in all, since a few outliers would otherwise decide.
  SignatureFit(const Array& error, absl::Span<const Array> signatures,
               int first, int count);

  // Subtracts the signatures `fixed` at their full size, and fits those in
  // `free` to the rest by least squares. One that is zero, or is made up of
  // earlier ones, gets a Share of zeros.
  Solution Solve(absl::Span<const int> free,
                 absl::Span<const int> fixed = {}) const;

 private:
  void AddLayer(const Array& error, absl::Span<const Array> signatures,
                int layer);

  // Of all pairs of weighted vectors: the signatures, and then the error.
  std::vector<std::vector<double>> products_;
};

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_LAYERWISE_SIGNATURE_FIT_H_
