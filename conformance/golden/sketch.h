// A sketch is a compact substitute for a model's output. It keeps a few numbers
// for each token, from which the distance to another output can be estimated.
//
// Each row holds the projections of a token's vector onto eight fixed
// directions of random signs, followed by the vector's L2 norm. The projection
// preserves the norm of any error approximately, and that of a single wrong
// element exactly. A "whole" sketch keeps the full vector instead of the
// projections. tools/goldens/sketch.py has the same definition.

#ifndef ESMARK_CONFORMANCE_GOLDEN_SKETCH_H_
#define ESMARK_CONFORMANCE_GOLDEN_SKETCH_H_

#include <vector>

#include "base/array.h"

namespace esmark::internal::conformance {

// Both functions return a matrix with one row for each row of `output`.
Array Sketch(const Array& output);
Array WholeSketch(const Array& output);

// Returns one layer of an array of [layers, tokens, columns], such as a sketch
// of Output::kLayers. It is empty if there is no such layer.
Array LayerOf(const Array& layers, int layer);

// The errors between two sketches, relative to the norm of the expected one
// (the truth). They are NaN if the sketches are empty, differ in shape, or hold
// a value that is not finite.
struct SketchError {
  double rms = 0;
  double worst_token = 0;
  double median_token = 0;
  double worst_norm = 0;  // The largest change of one token's norm.
  double gain = 0;  // The norm of the whole output, over that of the truth.
  std::vector<double> by_token;
};
SketchError Compare(const Array& actual, const Array& truth);

// Returns `actual` - `truth` without the norms, as one vector. It is empty if
// their shapes differ.
std::vector<double> Difference(const Array& actual, const Array& truth);

// Returns the least-squares coefficient c for which c * `direction` is nearest
// to `error`. Returns NaN if the sizes differ or `direction` is zero.
double ShareOf(const std::vector<double>& direction,
               const std::vector<double>& error);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_GOLDEN_SKETCH_H_
