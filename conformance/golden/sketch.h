// A sketch stands in for a model's output: a few numbers for each token, from
// which the distance to another output can be told.
//
// A row of a sketch is the token's vector along eight fixed directions of
// random signs, then its norm. Any error has about its own length along them,
// and one wrong element exactly so. A "whole" sketch keeps the vector itself
// instead. tools/goldens/sketch.py holds the same definition.

#ifndef ESMARK_CONFORMANCE_GOLDEN_SKETCH_H_
#define ESMARK_CONFORMANCE_GOLDEN_SKETCH_H_

#include <vector>

#include "base/array.h"

namespace esmark::conformance {

// Both return a matrix, with a row for each row of `output`.
Array Sketch(const Array& output);
Array WholeSketch(const Array& output);

// Returns one layer of an array of [layers, tokens, columns], such as a sketch
// of Output::kLayers. It is empty if there is no such layer.
Array LayerOf(const Array& layers, int layer);

// Errors relative to the truth's norm. They are NaN if the sketches are empty,
// differ in shape, or hold anything that is not finite.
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

// Returns the c for which c * `direction` is nearest to `error`, or NaN.
double ShareOf(const std::vector<double>& direction,
               const std::vector<double>& error);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_GOLDEN_SKETCH_H_
