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

// Feature counts are padded with zeros to a multiple of this, the widest panel.
inline constexpr int kFeatureMultiple = 8;

constexpr int DivideUp(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr int RoundUp(int value, int multiple) {
  return DivideUp(value, multiple) * multiple;
}
constexpr int Padded(int features) {
  return RoundUp(features, kFeatureMultiple);
}

enum class Format {
  kFp32,
  // 16-bit weights, widened as they are used. The arithmetic is fp32.
  kFp16Weights,
  kBf16Weights,
  // Both operands of every product are bf16, two features to a lane.
  kBf16Pairs,
};

// How many features of a product's operand share a lane.
constexpr int FeaturesPerLane(Format format) {
  return format == Format::kBf16Pairs ? 2 : 1;
}

// The register tile of an instruction set.
struct Geometry {
  int tile_tokens() const { return lanes * kTileVectors; }

  int lanes = 0;  // 32-bit lanes in a vector.
  int panel = 0;  // Outputs computed at once.
};

// A view of activations as [tile][row][token of the tile], in 32-bit words. A
// row is one fp32 feature or, in an operand, FeaturesPerLane() of them.
struct Tiles {
  float* Row(int tile, int row) const {
    return data + (ptrdiff_t{tile} * rows + row) * tile_tokens;
  }
  Tiles From(int tile) const { return {Row(tile, 0), rows, tile_tokens}; }

  float* data = nullptr;
  int rows = 0;
  int tile_tokens = 0;
};

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_LAYOUT_H_
