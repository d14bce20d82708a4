// Linear layers. A strip of weights stays in the L1 cache while the tiles of a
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

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/encode-inl.h"
#include "engine/kernels/cpu/simd/epilogue-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

// Enough work to pay for a call into the library that drives a matrix unit.
inline constexpr int kMatrixOutputs = 64;

// One chunk of one panel, ready to multiply by.
struct PanelWeights {
  const float* words;
  const char* next;  // The packed panel after it, to be fetched meanwhile.
  const FixedPoint* fixed_point;
  int steps;
};

// Sets the first rows of `out` to the product, or with `add`, adds it.
template <class Math>
HWY_NOINLINE void MultiplyPanel(const PanelWeights& weights, Tiles operand,
                                int vectors, bool add, Tiles out) {
  ForEachTile(vectors, [&]<int kVectors>(int tile) HWY_ATTR {
    Sums<kVectors> sums;
    sums.Clear();
    sums.template Multiply<Math>(
        weights.words, operand.Row(tile, 0), weights.steps,
        weights.next - reinterpret_cast<const char*>(weights.words));
    if constexpr (IsFixedPoint<Math>) {
      const float* units = operand.Row(tile, operand.rows - 1);
      sums.ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
        const FixedPoint& weight = weights.fixed_point[row];
        auto whole = As<int32_t>(sum);
        if (Math::kOffset != 0)
          whole = hn::Add(whole, hn::Set(Ints(), weight.start));
        sum =
            hn::Mul(hn::Mul(hn::ConvertTo(Floats(), whole), Splat(weight.unit)),
                    LoadAt(units, 0, v));
      });
    }
    if (add) sums.Add(out.Row(tile, 0));
    sums.Store(out.Row(tile, 0));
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
    // Sums that wait for another chunk need a place each. Others share one.
    const int outputs = linear_.chunks() > 1
                            ? task.end_output - task.first_output + kOutputs
                            : kOutputs;
    const size_t row_words = size_t{kTileTokens} * tiles_;
    sums_ = task.scratch->ReserveScratch(row_words * (outputs + steps + 1) +
                                         steps * kPanel);
    encoded_ = {sums_ + row_words * outputs, steps + 1, kTileTokens};
    widened_ = encoded_.Row(tiles_, 0);
  }

  void Run() const {
    for (int chunk = 0; chunk < linear_.chunks(); ++chunk) {
      const bool last = chunk + 1 == linear_.chunks();
      const Tiles operand = Operand(chunk);
      Tiles sums = {sums_, kOutputs, kTileTokens};
      for (int first = task_.first_output; first < task_.end_output;
           first += kOutputs) {
        const int count = std::min(kOutputs, task_.end_output - first);
        if (linear_.chunks() > 1) PrepareToWrite(sums);
        if (last)
          PrepareToWrite(
              task_.to.out.FromRow(RowOf<Operands>(task_.to, first)));
        Multiply(chunk, first, count, operand, sums);
        for (int row = 0; last && row < count; row += kFeatureMultiple) {
          FinishStrip<Operands>(sums.FromRow(row), task_.vectors, first + row,
                                linear_.bias() + first + row, task_.to);
        }
        if (linear_.chunks() > 1) sums = sums.From(tiles_);
      }
    }
  }

 private:
  using Operands = OperandMath<kFormat>;
  using Products = ProductMath<kFormat>;

  static constexpr int kOutputs =
      kFormat == Format::kBf16Matrices ? kMatrixOutputs : kFeatureMultiple;

  // Starts fetching a strip, which is far away or which another core had last.
  HWY_INLINE void PrepareToWrite(Tiles strip) const {
    for (int tile = 0; tile < tiles_; ++tile) {
      ESMARK_UNROLL
      for (int word = 0; word < kFeatureMultiple * kTileTokens;
           word += kLineWords) {
        __builtin_prefetch(strip.Row(tile, 0) + word, /*for writing*/ 1);
      }
    }
  }

  Tiles Operand(int chunk) const {
    const int first = linear_.FirstInput(chunk);
    const Tiles in = task_.in.FromRow(first / Operands::kPack);
    if constexpr (Operands::kPack == Products::kPack) {
      return in;
    } else {
      const int count = std::min(linear_.Steps(chunk) * Products::kPack,
                                 Padded(linear_.inputs()) - first);
      Encode<Operands, Products>(in, count, task_.vectors, encoded_);
      return encoded_;
    }
  }

  HWY_INLINE PanelWeights Panel(int chunk, int output) const {
    const int steps = linear_.Steps(chunk);
    const int count = steps * kPanel;
    if constexpr (kFormat == Format::kFp16Weights) {
      // They are widened once, and then serve every tile.
      const hn::Rebind<hwy::float16_t, Floats> narrow;
      const auto* packed = linear_.Panel<hwy::float16_t>(chunk, output);
      for (int i = 0; i < count; i += kLanes) {
        hn::Store(hn::PromoteTo(Floats(), hn::LoadU(narrow, packed + i)),
                  Floats(), widened_ + i);
      }
      return {widened_, reinterpret_cast<const char*>(packed + count), nullptr,
              steps};
    } else {
      const float* words = linear_.Panel<float>(chunk, output);
      return {words, reinterpret_cast<const char*>(words + count),
              linear_.fixed_point(chunk) + output, steps};
    }
  }

  HWY_INLINE void Multiply(int chunk, int first, int count, Tiles operand,
                           Tiles sums) const {
    if constexpr (kFormat == Format::kBf16Matrices) {
      for (int tile = 0; tile < tiles_; ++tile) {
        task_.matrix_unit({.outputs = count,
                           .tokens = kTileTokens,
                           .steps = linear_.Steps(chunk),
                           .weights = linear_.Panel<float>(chunk, first),
                           .operand = operand.Row(tile, 0),
                           .sums = sums.Row(tile, 0),
                           .add = chunk > 0});
      }
    } else {
      for (int row = 0; row < count; row += kPanel) {
        MultiplyPanel<Products>(Panel(chunk, first + row), operand,
                                task_.vectors, chunk > 0, sums.FromRow(row));
      }
    }
  }

  const LinearTask& task_;
  const PackedLinear& linear_;
  const int tiles_;

  // Scratch.
  float* sums_;
  Tiles encoded_;
  float* widened_;
};

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
