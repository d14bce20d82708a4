// How the CPU backend lays out its data, and the terms for it.
//
// Each vector lane holds a different token, and weights are broadcast. So
// norms, RoPE and softmax need no cross-lane operations, every head size is
// equally efficient, and a token's bits cannot depend on its neighbours.
//
// This is a linear layer, outputs = weights x inputs:
//
//                                           |<------ block ------>|
//                                           |<- tile ->|<- tile ->|
//                                           +----------+----------+
//                                    step 0 | v  v  v  |          |
//                                    step 1 | v  v  v  | operand  | chunk 0
//                                       ... +----------+----------+
//                                           |          |          | chunk 1
//                 |<- chunk 0 ->|<- chunk 1 +----------+----------+
//          -      +-------------+---------+ +----------+----------+
//          | panel| step 0 1 ...|         | |  accum.  |          |
//    strip |      +-------------+---------+ +----------+----------+
//          | panel|   weights   |         | |          |          |
//          -      +-------------+---------+ +----------+----------+
//
//   word     32 bits: one fp32 number, two bf16 or int16 ones, or four int8.
//   step     One word of input features, which one instruction multiplies.
//   tile     Three vectors (v) of tokens: 48 with AVX-512, and 24 with AVX2.
//   panel    The outputs computed together: 8 with 32 registers, or else 4. The
//            accumulators of one panel and one tile are held in registers.
//   strip    8 features. All feature counts are padded to whole strips.
//   chunk    As many steps as keep a block's inputs in the L2 cache.
//   block    The tiles that one task takes through a layer: about 96 tokens.
//   operand  Activations whose rows are words, ready to be multiplied.

#ifndef ESMARK_ENGINE_KERNELS_CPU_LAYOUT_H_
#define ESMARK_ENGINE_KERNELS_CPU_LAYOUT_H_

#include <cstddef>

namespace esmark::internal::cpu {

// The vectors of tokens in a tile.
inline constexpr int kTileVectors = 3;

// The features in a strip, which is as wide as the widest panel.
inline constexpr int kStripFeatures = 8;

// The inner loop of a matmul is unrolled by this many steps.
inline constexpr int kStepMultiple = 4;

constexpr int DivideUp(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr int RoundUp(int value, int multiple) {
  return DivideUp(value, multiple) * multiple;
}
constexpr int Padded(int features) { return RoundUp(features, kStripFeatures); }

// The register tile of an instruction set.
struct Geometry {
  int tile_tokens() const { return lanes * kTileVectors; }

  int lanes = 0;  // 32-bit lanes in a vector.
  int panel = 0;  // Outputs computed at once.
};

// One or more numbers, packed into 32 bits as a Format specifies. `bits` is a
// meaningful float only in fp32.
struct Word {
  float bits;
};

// A view of activations as [tile][row][token of the tile].
template <typename Element>
struct BasicTiles {
  Element* Row(int tile, int row) const {
    return data + (ptrdiff_t{tile} * rows + row) * tile_tokens;
  }
  Element& At(int token, int row) const {
    return Row(token / tile_tokens, row)[token % tile_tokens];
  }
  BasicTiles From(int tile) const { return {Row(tile, 0), rows, tile_tokens}; }
  BasicTiles FromRow(int row) const { return {Row(0, row), rows, tile_tokens}; }

  Element* data = nullptr;
  int rows = 0;
  int tile_tokens = 0;
};

// Activations in which each row is one feature in fp32.
using Tiles = BasicTiles<float>;

// Activations in which each row packs FeaturesPerLane() features.
using Operand = BasicTiles<Word>;

// Returns `tiles` as an Operand. In fp32, the two have the same representation.
inline Operand AsFp32Operand(Tiles tiles) {
  return {reinterpret_cast<Word*>(tiles.data), tiles.rows, tiles.tile_tokens};
}

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_LAYOUT_H_
