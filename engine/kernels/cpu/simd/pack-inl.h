// Converts weights to a format's number type, and lays them out as PackedLinear
// describes.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_PACK_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_PACK_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_PACK_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_PACK_INL_H_
#endif

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <type_traits>

#include "absl/types/span.h"
#include "engine/kernels/cpu/simd/tile-inl.h"
#include "engine/kernels/cpu/weights.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// Rounds `count` weights, a whole number of vectors, to fixed point in place.
template <class Math>
HWY_INLINE WeightQuantization ToFixedPoint(float* weights, int count) {
  using Weight = Math::Weight;
  Vector largest = hn::Zero(Floats());
  Vector squares = hn::Zero(Floats());
  for (int i = 0; i < count; i += kLanes) {
    const Vector weight = hn::Load(Floats(), weights + i);
    largest = hn::Max(largest, hn::Abs(weight));
    squares = hn::MulAdd(weight, weight, squares);
  }
  const float length = std::sqrt(hn::ReduceSum(Floats(), squares));
  float scale = hn::ReduceMax(Floats(), largest) / hwy::LimitsMax<Weight>();
  if constexpr (Math::kPack == 2)
    scale = std::max(scale, length / Math::kMaxWeightNorm);
  // A weight that is not finite makes the scale NaN, and so the output too.
  scale = std::max(scale, kLeastScale) + 0 * length;

  const hn::Rebind<Weight, Floats> narrow;
  auto total = hn::Zero(Ints());
  for (int i = 0; i < count; i += kLanes) {
    const auto whole = hn::NearestInt(
        hn::Mul(hn::Load(Floats(), weights + i), Splat(1 / scale)));
    total = hn::Add(total, whole);
    hn::StoreU(hn::DemoteTo(narrow, whole), narrow,
               reinterpret_cast<Weight*>(weights) + i);
  }
  return {scale, static_cast<float>(hn::ReduceSum(Ints(), total))};
}

// Converts `count` weights to Narrow in place. Returns 0, or NaN if a weight is
// not finite, which an emulated fp16 conversion would hide.
template <typename Narrow>
HWY_INLINE float DemoteInPlace(float* weights, int count) {
  const hn::Rebind<Narrow, Floats> narrow;
  Vector zeros = hn::Zero(Floats());
  for (int i = 0; i < count; i += kLanes) {
    const Vector wide = hn::Load(Floats(), weights + i);
    zeros = hn::Or(zeros, hn::Sub(wide, wide));
    hn::StoreU(hn::DemoteTo(narrow, wide), narrow,
               reinterpret_cast<Narrow*>(weights) + i);
  }
  return hn::ReduceSum(Floats(), zeros);
}

// Multiplies each `weights[i]` by `scale` * `factors[i]`.
HWY_INLINE void ScaleWeights(float scale, absl::Span<const float> factors,
                             float* weights) {
  for (size_t i = 0; i < factors.size(); i += kLanes) {
    const Vector factor = hn::Mul(
        hn::LoadN(Floats(), &factors[i], factors.size() - i), Splat(scale));
    hn::Store(hn::Mul(hn::Load(Floats(), weights + i), factor), Floats(),
              weights + i);
  }
}

// Packs `rows`, which are whole panels from `first_output` on.
template <Format kFormat>
void PackRows(absl::Span<const LinearRow> rows,
              absl::Span<const float> input_factors, int first_output,
              PackedLinear& linear) {
  using Math = ProductMath<kFormat>;
  using Step =
      std::conditional_t<kFormat == Format::kFp16Weights, uint16_t, uint32_t>;
  HWY_ALIGN float weights[PackedLinear::kMaxChunkSteps * Math::kPack];
  const int panel = linear.panel();
  for (int i = 0; i < std::ssize(rows); ++i) {
    const int output = first_output + i;
    linear.bias()[output] = rows[i].bias * rows[i].scale;
    for (int chunk = 0; rows[i].weights != nullptr && chunk < linear.chunks();
         ++chunk) {
      const int steps = linear.Steps(chunk);
      const int count = RoundUp(steps * Math::kPack, kLanes);
      const int real = std::min(steps * Math::kPack,
                                linear.inputs() - linear.FirstInput(chunk));
      std::fill(std::copy_n(rows[i].weights + linear.FirstInput(chunk), real,
                            weights),
                weights + count, 0.0f);

      if constexpr (IsFixedPoint<Math>) {
        if (!input_factors.empty())
          ScaleWeights(rows[i].scale,
                       input_factors.subspan(linear.FirstInput(chunk), real),
                       weights);
        linear.fixed_point(chunk)[output] = ToFixedPoint<Math>(weights, count);
      } else if constexpr (Math::kPack == 2) {
        linear.bias()[output] += DemoteInPlace<hwy::bfloat16_t>(weights, count);
      } else if constexpr (kFormat == Format::kFp16Weights) {
        linear.bias()[output] += DemoteInPlace<hwy::float16_t>(weights, count);
      }
      const char* from = reinterpret_cast<const char*>(weights);
      Step* to = linear.Panel<Step>(chunk, output - i % panel) + i % panel;
      HWY_UNROLL(4)
      for (int step = 0; step < steps;
           ++step, from += sizeof(Step), to += panel) {
        std::memcpy(to, from, sizeof(Step));
      }
    }
  }
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_PACK_INL_H_
