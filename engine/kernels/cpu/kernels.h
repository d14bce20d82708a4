// What one thread does in one go. The vector code behind this interface is
// compiled once for each instruction set; everything above it is ordinary C++.

#ifndef ESMARK_ENGINE_KERNELS_CPU_KERNELS_H_
#define ESMARK_ENGINE_KERNELS_CPU_KERNELS_H_

#include "engine/kernels/cpu/buffer.h"
#include "engine/kernels/cpu/layout.h"
#include "engine/kernels/cpu/weights.h"

namespace esmark::cpu {

// Some panels of a linear layer, on the first `vectors` vectors of `in`.
struct LinearTask {
  const PackedLinear* weights = nullptr;
  Tiles in;  // An operand.
  Tiles out;
  int vectors = 0;
  int first_panel = 0;
  int end_panel = 0;
  Buffer* scratch = nullptr;
};

// The fused projection holds all queries, then all keys, then all values.
// Within a head of the first two, the features that rotary pairs are adjacent.
// Queries and keys are stored as operands, and values in fp32.
struct HeadLayout {
  int width() const { return heads * size; }
  int Rows(int features_per_lane) const {
    return 2 * width() / features_per_lane + width();
  }

  int heads = 0;
  int size = 0;  // Padded.
};

struct RotaryArguments {
  HeadLayout layout;
  Tiles turns;  // Rows 2i and 2i + 1 are the cosine and sine of pair i.
  float query_scale = 1;
};

// One head of one sequence, for a range of its queries. Scores are taken as
// powers of 2, so queries must carry a factor of log2(e).
struct AttentionTask {
  HeadLayout layout;
  Tiles qkv;
  Tiles out;  // An operand.
  int head = 0;
  int first_token = 0;
  int length = 0;
  int first_query = 0;  // A multiple of the tile's tokens.
  int end_query = 0;
  Buffer* scratch = nullptr;
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  virtual Geometry geometry() const = 0;

  // Writes norm(in) as an operand. In fp32, `out` may be `in`.
  virtual void Normalize(const PackedNorm& norm, Tiles in, int vectors,
                         Tiles out) const = 0;

  virtual void Project(const LinearTask& task) const = 0;        // out = y
  virtual void ProjectAndAdd(const LinearTask& task) const = 0;  // out += y
  // Writes gelu(y) as an operand.
  virtual void ProjectAndGelu(const LinearTask& task) const = 0;
  virtual void ProjectAndRotate(const LinearTask& task,
                                const RotaryArguments& rotary) const = 0;

  virtual void Attend(const AttentionTask& task) const = 0;

  // Multiplies and adds in registers alone, as fast as these kernels ever
  // could. Returns the number of operations done.
  virtual double MultiplyAddLoop(int iterations) const = 0;
};

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_KERNELS_H_
