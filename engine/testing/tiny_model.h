#ifndef ESMARK_ENGINE_TESTING_TINY_MODEL_H_
#define ESMARK_ENGINE_TESTING_TINY_MODEL_H_

#include <string>

#include "base/array.h"
#include "base/files/file.h"

namespace esmark::internal {

// A small ESM-2 with seeded random weights. Its default sizes are irregular on
// purpose: none is a multiple of the CPU kernels' panel size.
struct TinyModel {
  // Fills `tensors`, using the tensor names of Hugging Face transformers.
  explicit TinyModel(int width = 36, int heads = 3, int inner_width = 77,
                     int layers = 2);

  // Returns a model that has exactly `count` tensors, and needs them all.
  // `count` must be over 300.
  static TinyModel WithTensors(int count, int width = 16);

  // Writes config.json and model.safetensors, and returns their folder.
  std::string Save() const;

  std::string config;
  Arrays tensors;
  TempFolder folder;
};

// Returns the largest absolute difference, divided by the RMS of `expected`.
// Returns infinity if a value is NaN or the shapes differ.
double WorstError(const Array& actual, const Array& expected);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TESTING_TINY_MODEL_H_
