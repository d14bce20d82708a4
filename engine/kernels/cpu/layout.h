// How the CPU backend lays out its data.
//
// Tokens lie along the vector lanes, and weights are broadcast. So norms,
// rotary and softmax need no step across lanes, any head size is as good as any
// other, and a token's bits cannot depend on its neighbours.

#ifndef ESMARK_ENGINE_KERNELS_CPU_LAYOUT_H_
#define ESMARK_ENGINE_KERNELS_CPU_LAYOUT_H_

#include <cstddef>

namespace esmark::cpu {

// Every product is built from one register tile: a panel of outputs by this
// many vectors of tokens.
inline constexpr int kTileVectors = 3;

// Feature counts are padded with zeros to a multiple of this, which is called a
// strip. It is as wide as the widest panel.
inline constexpr int kFeatureMultiple = 8;

// The inner loop of a product takes this many rows of an operand at a time.
inline constexpr int kStepMultiple = 4;

constexpr int DivideUp(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr int RoundUp(int value, int multiple) {
  return DivideUp(value, multiple) * multiple;
}
constexpr int Padded(int features) {
  return RoundUp(features, kFeatureMultiple);
}

// The register tile of an instruction set.
struct Geometry {
  int tile_tokens() const { return lanes * kTileVectors; }

  int lanes = 0;  // 32-bit lanes in a vector.
  int panel = 0;  // Outputs computed at once.
};

// A view of activations as [tile][row][token of the tile], in 32-bit words. A
// row is one fp32 feature or, in an operand, as many as its format packs.
struct Tiles {
  float* Row(int tile, int row) const {
    return data + (ptrdiff_t{tile} * rows + row) * tile_tokens;
  }
  float& At(int token, int row) const {
    return Row(token / tile_tokens, row)[token % tile_tokens];
  }
  Tiles From(int tile) const { return {Row(tile, 0), rows, tile_tokens}; }
  Tiles FromRow(int row) const { return {Row(0, row), rows, tile_tokens}; }

  float* data = nullptr;
  int rows = 0;
  int tile_tokens = 0;
};

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_LAYOUT_H_
