// The single-threaded kernels, and the tasks that they take. The vector code
// behind this interface is compiled once for each instruction set; its callers
// are ordinary C++. layout.h defines the terms.

#ifndef ESMARK_ENGINE_KERNELS_CPU_KERNELS_H_
#define ESMARK_ENGINE_KERNELS_CPU_KERNELS_H_

#include <cstdint>
#include <variant>

#include "absl/types/span.h"
#include "engine/kernels/cpu/buffer.h"
#include "engine/kernels/cpu/layout.h"
#include "engine/kernels/cpu/weights.h"

namespace esmark::internal::cpu {

// The layout of the fused QKV projection, which holds all queries, then all
// keys, then all values. Within a query or key head, the two features that RoPE
// rotates together are adjacent.
struct HeadLayout {
  int width() const { return heads * size; }

  int heads = 0;
  int size = 0;  // The head size, with padding.
};

// The epilogues. Each says what to do with a linear layer's result y.

struct StoreTo {  // out = y
  Tiles out;
};

struct AddTo {  // out += scale * y
  Tiles out;
  float scale = 1;
};

struct GeluTo {  // out = gelu(y)
  Operand out;
};

// out[i] = silu(y[2i]) * y[2i + 1]
struct SwiGluTo {
  Operand out;
};

// out = y, with RoPE applied to the queries and keys of a fused projection.
struct RotateTo {
  Operand out;
  HeadLayout layout;
  Tiles cos_sin;  // Rows 2i and 2i + 1 are the cosine and sine of pair i.
  float query_scale = 1;
};

using Epilogue = std::variant<StoreTo, AddTo, GeluTo, SwiGluTo, RotateTo>;

// Returns `epilogue` for the tokens from `tile` on.
inline Epilogue FromTile(Epilogue epilogue, int tile) {
  std::visit([&](auto& to) { to.out = to.out.From(tile); }, epilogue);
  if (auto* rotate = std::get_if<RotateTo>(&epilogue))
    rotate->cos_sin = rotate->cos_sin.From(tile);
  return epilogue;
}

// One tile of a bf16 matmul. Each word of `weights` and `operand` is a pair of
// bf16 numbers.
struct MatrixProduct {
  int outputs = 0;
  int tokens = 0;
  int steps = 0;
  const Word* weights = nullptr;  // [outputs][steps]
  const Word* operand = nullptr;  // [steps][tokens]
  float* sums = nullptr;  // [outputs][tokens], to which the product is added.
};
using MatrixUnit = void (*)(const MatrixProduct&);

// Computes some strips of a linear layer's outputs, for the first `vectors`
// vectors of tokens in `in`.
struct LinearTask {
  const PackedLinear* weights = nullptr;
  Operand in;
  Epilogue epilogue;
  int vectors = 0;
  int first_output = 0;
  int end_output = 0;
  Buffer* scratch = nullptr;
  MatrixUnit matrix_unit = nullptr;  // For Format::kBf16Matrices.
};

// Looks up each token's QKV projection in a table of precomputed results.
struct LookupTask {
  Tiles table;  // Each entry is laid out as one token.
  int table_entries = 0;
  const int32_t* entries = nullptr;  // For each token of `vectors` vectors.
  int vectors = 0;
  RotateTo epilogue;
};

// Computes attention for one head of one sequence, over a range of its queries.
// Softmax uses exp2, so the queries must already be multiplied by log2(e).
struct AttentionTask {
  HeadLayout layout;
  Operand qkv;
  Operand out;
  int head = 0;
  int first_token = 0;
  int length = 0;
  int first_query = 0;  // A multiple of the tile's tokens.
  int end_query = 0;
  Buffer* scratch = nullptr;
};

// A matmul in fp32 on one whole tile. Both tiles must be aligned to a vector.
struct TileProduct {
  const float* panels = nullptr;  // [panel][step][row of the panel]
  int rows = 0;                   // A whole number of panels.
  const float* tile = nullptr;    // [step][token]
  int steps = 0;                  // A multiple of kStepMultiple.
  float* out = nullptr;           // [row][token]
  bool add = false;               // Whether to add to `out`, or to set it.
};

// Adds one head's attention map to a contact sum, for one tile of a sequence's
// queries. The sequence's first and last token take part in the softmax, but
// are left out of all sums.
struct AttentionMapTask {
  float* scores = nullptr;  // [key][query], base-2 exponents. Overwritten.
  int length = 0;
  int first_query = 0;
  float weight = 0;
  float* sum = nullptr;         // [key][query], to which weight * map is added.
  float* query_sums = nullptr;  // Receives the map's sum for each query.
  float* key_sums = nullptr;    // Receives the tile's sum for each key.
};

// The kernels of one instruction set and one format.
class Kernels {
 public:
  virtual ~Kernels() = default;

  virtual Geometry geometry() const = 0;

  // Writes norm(in). In fp32, `out` may be `in`.
  virtual void Normalize(const PackedNorm& norm, Tiles in, int vectors,
                         Operand out) const = 0;

  // Packs `rows` into whole strips of `linear`, from `first_output` on.
  // `input_factors` may be empty. Otherwise the format must be fixed point, and
  // each factor multiplies the weights of one input.
  virtual void Pack(absl::Span<const LinearRow> rows,
                    absl::Span<const float> input_factors, int first_output,
                    PackedLinear& linear) const = 0;

  virtual void Linear(const LinearTask& task) const = 0;

  virtual void LookUp(const LookupTask& task) const = 0;

  // Applies `epilogue` to all rows of `y`, without a matmul.
  virtual void ApplyEpilogue(Tiles y, int vectors,
                             const Epilogue& epilogue) const = 0;

  virtual void Attend(const AttentionTask& task) const = 0;

  // ContactSum uses these two. They compute in fp32 in every format.
  virtual void MultiplyTile(const TileProduct& product) const = 0;
  virtual void AddAttentionMap(const AttentionMapTask& task) const = 0;

  // Runs multiply-adds on registers alone, to measure the peak rate that these
  // kernels could reach. Returns the number of operations done.
  virtual double MultiplyAddLoop(int iterations) const = 0;
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_KERNELS_H_
