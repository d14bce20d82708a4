#ifndef ESMARK_ENGINE_TESTING_TINY_MODEL_H_
#define ESMARK_ENGINE_TESTING_TINY_MODEL_H_

#include <string>

#include "base/array.h"
#include "base/files/file.h"

namespace esmark {

// A small ESM-2 with seeded random weights. Its sizes are odd on purpose: none
// is a multiple of a panel.
struct TinyModel {
  // Fills `tensors` under transformers' names.
  explicit TinyModel(int width = 36, int heads = 3, int inner_width = 77,
                     int layers = 2);

  // A model that has exactly `count` tensors, and needs them all. `count` is
  // over 300.
  static TinyModel WithTensors(int count, int width = 16);

  // Writes config.json and model.safetensors, and returns their folder.
  std::string Save() const;

  std::string config;
  Arrays tensors;
  TempFolder folder;
};

// The largest difference, relative to the RMS of `expected`. NaN is infinite.
double WorstError(const Array& actual, const Array& expected);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TESTING_TINY_MODEL_H_
