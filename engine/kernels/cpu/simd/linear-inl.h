// Linear layers. A panel of weights stays in the L1 cache while the tiles of a
// block stream past it from L2.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/encode-inl.h"
#include "engine/kernels/cpu/simd/epilogue-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// The weights of one chunk of one panel, ready for a matmul.
struct PanelWeights {
  const Word* words;
  int steps;
  const void* next;  // The next packed panel, to prefetch.
  const WeightQuantization* fixed_point;
  const float* bias;
};

// Returns the panel's product with one tile, plus its bias.
template <class Math, int kVectors>
HWY_INLINE Accumulators<kVectors> MultiplyTile(const PanelWeights& weights,
                                               Operand in, int tile) {
  Accumulators<kVectors> sums;
  sums.template Multiply<Math>(
      weights.words, in.Row(tile, 0), weights.steps,
      static_cast<const char*>(weights.next) -
          reinterpret_cast<const char*>(weights.words));
  sums.ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
    const Vector bias = Splat(weights.bias[row]);
    if constexpr (IsFixedPoint<Math>) {
      // With x = scale * integer + offset, the product is
      // scale * (w . integers) + offset * (the sum of w).
      const WeightQuantization& weight = weights.fixed_point[row];
      const Word* scales = in.Row(tile, in.rows - kQuantizationRows);
      sum = hn::Mul(hn::ConvertTo(Floats(), As<int32_t>(sum)),
                    LoadAt(scales, 0, v));
      if (Math::kHasOffset)
        sum = hn::MulAdd(LoadAt(scales, 1, v), Splat(weight.sum), sum);
      sum = hn::MulAdd(sum, Splat(weight.scale), bias);
    } else {
      sum = hn::Add(sum, bias);
    }
  });
  return sums;
}

// Multiplies a block by the panel that starts at `output`, and applies the
// epilogue. `earlier` has the panel's partial sums from earlier chunks, or is
// null.
template <class Products, class Operands, class To>
HWY_NOINLINE HWY_FLATTEN void MultiplyPanel(const PanelWeights& weights,
                                            Operand in, int vectors,
                                            Tiles earlier, int output,
                                            const To& to) {
  ForEachTile(vectors, [&]<int kVectors>(int tile) HWY_ATTR {
    PrefetchForEpilogue<Operands>(tile, output, to);
    Accumulators<kVectors> sums =
        MultiplyTile<Products, kVectors>(weights, in, tile);
    if (earlier.data != nullptr) sums.Add(earlier.Row(tile, 0));
    ApplyEpilogue<Operands>(sums, tile, output, to);
  });
}

template <Format kFormat>
class LinearLayer {
 public:
  explicit LinearLayer(const LinearTask& task)
      : task_(task),
        linear_(*task.weights),
        tiles_(DivideUp(task.vectors, kTileVectors)) {
    const int steps = linear_.Steps(0);
    // With several chunks, every output needs its own storage for partial sums.
    // With one chunk, all panels reuse the same storage.
    const int outputs =
        linear_.chunks() > 1
            ? RoundUp(task.end_output - task.first_output, kOutputs)
            : kOutputs;
    const size_t row_words = size_t{kTileTokens} * tiles_;
    sums_ = task.scratch->ReserveScratch(
        row_words * (outputs + steps + kQuantizationRows) + steps * kPanel);
    encoded_ = {reinterpret_cast<Word*>(sums_ + row_words * outputs),
                steps + kQuantizationRows, kTileTokens};
    widened_ = encoded_.Row(tiles_, 0);
  }

  void Run() const {
    for (int chunk = 0; chunk < linear_.chunks(); ++chunk) {
      const Operand in = Inputs(chunk);
      Tiles sums = {sums_, kOutputs, kTileTokens};
      for (int first = task_.first_output; first < task_.end_output;
           first += kOutputs) {
        Multiply(chunk, first, in, sums);
        if (linear_.chunks() > 1) sums = sums.From(tiles_);
      }
    }
  }

 private:
  using Operands = OperandMath<kFormat>;
  using Products = ProductMath<kFormat>;

  static constexpr bool kOnMatrixUnit = kFormat == Format::kBf16Matrices;

  // A matrix unit needs more work than a panel to pay for configuring it.
  static constexpr int kOutputs = kOnMatrixUnit ? 64 : kPanel;

  bool IsLast(int chunk) const { return chunk + 1 == linear_.chunks(); }

  Operand Inputs(int chunk) const {
    const int first = linear_.FirstInput(chunk);
    const Operand in = task_.in.FromRow(first / Operands::kPack);
    if constexpr (Operands::kPack == Products::kPack) {
      return in;
    } else {
      const int count = std::min(linear_.Steps(chunk) * Products::kPack,
                                 Padded(linear_.inputs()) - first);
      ConvertOperand<Operands, Products>(in, count, task_.vectors, encoded_);
      return encoded_;
    }
  }

  HWY_INLINE PanelWeights Panel(int chunk, int output) const {
    static constexpr float kNoBias[kPanel] = {};
    const float* bias = chunk == 0 ? linear_.bias() + output : kNoBias;
    const int steps = linear_.Steps(chunk);
    const int count = steps * kPanel;
    if constexpr (kFormat == Format::kFp16Weights) {
      // The weights are widened to fp32 once, and then reused for every tile.
      const hn::Rebind<hwy::float16_t, Floats> narrow;
      const auto* packed = linear_.Panel<hwy::float16_t>(chunk, output);
      for (int i = 0; i < count; i += kLanes) {
        hn::Store(hn::PromoteTo(Floats(), hn::LoadU(narrow, packed + i)),
                  Floats(), &widened_[i].bits);
      }
      return {widened_, steps, packed + count, nullptr, bias};
    } else {
      const Word* words = linear_.Panel<Word>(chunk, output);
      return {words, steps, words + count, linear_.fixed_point(chunk) + output,
              bias};
    }
  }

  // Multiplies one chunk for kOutputs outputs from `first` on. The last chunk
  // applies the epilogue, and earlier chunks leave partial sums in `sums`.
  HWY_INLINE void Multiply(int chunk, int first, Operand in, Tiles sums) const
    requires(!kOnMatrixUnit)
  {
    const PanelWeights weights = Panel(chunk, first);
    const Tiles earlier = chunk > 0 ? sums : Tiles();
    if (!IsLast(chunk)) {
      return MultiplyPanel<Products, Operands>(weights, in, task_.vectors,
                                               earlier, 0, StoreTo{sums});
    }
    std::visit(
        [&](const auto& to) {
          MultiplyPanel<Products, Operands>(weights, in, task_.vectors, earlier,
                                            first, to);
        },
        task_.epilogue);
  }

  HWY_INLINE void Multiply(int chunk, int first, Operand in, Tiles sums) const
    requires kOnMatrixUnit
  {
    const int count = std::min(kOutputs, task_.end_output - first);
    for (int tile = 0; tile < tiles_; ++tile) {
      for (int row = 0; chunk == 0 && row < count; ++row) {
        for (int v = 0; v < kTileVectors; ++v)
          StoreAt(Splat(linear_.bias()[first + row]), sums.Row(tile, 0), row,
                  v);
      }
      task_.matrix_unit({.outputs = count,
                         .tokens = kTileTokens,
                         .steps = linear_.Steps(chunk),
                         .weights = linear_.Panel<Word>(chunk, first),
                         .operand = in.Row(tile, 0),
                         .sums = sums.Row(tile, 0)});
    }
    for (int row = 0; IsLast(chunk) && row < count; row += kPanel) {
      std::visit(
          [&](const auto& to) {
            ApplyEpilogueFromMemory<Operands>(sums.FromRow(row), task_.vectors,
                                              first + row, to);
          },
          task_.epilogue);
    }
  }

  const LinearTask& task_;
  const PackedLinear& linear_;
  const int tiles_;

  // These point into the task's scratch buffer.
  float* sums_;
  Operand encoded_;
  Word* widened_;
};

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
