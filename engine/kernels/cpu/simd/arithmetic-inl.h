// The Math structs, which define how each number format packs features into a
// 32-bit lane and multiplies two lanes. Every vector is typed as floats,
// whatever it holds, because GCC copies accumulators between registers when
// their type changes.
//
// Like its siblings, this header is included once for each instruction set:
// hence the include guard that toggles.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_ARITHMETIC_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_ARITHMETIC_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_ARITHMETIC_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_ARITHMETIC_INL_H_
#endif

#include <cstdint>
#include <tuple>
#include <type_traits>

#include "engine/kernels/cpu/format.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// Arrays of vectors stay in registers only if every index is a constant.
#define ESMARK_UNROLL _Pragma("GCC unroll 32")

// Whether the target that is being compiled has AVX-512.
#define ESMARK_HAS_AVX512 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using Vector = hn::Vec<Floats>;

inline constexpr int kLanes = hn::MaxLanes(Floats());

// Adding this to a float rounds it to an integer, which ends up in the low
// bits.
inline constexpr float kRoundingMagic = 0x1.8p23f;

HWY_INLINE Vector Splat(float value) { return hn::Set(Floats(), value); }

template <typename T>
HWY_INLINE auto As(Vector vector) {
  return hn::BitCast(hn::Repartition<T, Floats>(), vector);
}

// Returns a vector in which each lane has the lowest T of that lane of `low`,
// followed by the lowest T of that lane of `high`.
template <typename T>
HWY_INLINE Vector JoinLow(Vector low, Vector high) {
  return hn::BitCast(Floats(), hn::InterleaveEven(hn::Repartition<T, Floats>(),
                                                  As<T>(low), As<T>(high)));
}

// Each lane holds one fp32 feature.
struct Fp32Math {
  static constexpr int kPack = 1;
  static constexpr bool kExact =
      true;  // Whether exp2 and GELU must be exact to fp32.

  static HWY_INLINE Vector Pack(const Vector* features) { return features[0]; }
  static HWY_INLINE void Unpack(Vector lanes, Vector* features) {
    features[0] = lanes;
  }

  static HWY_INLINE Vector MultiplyAdd(Vector weight, Vector x, Vector sum) {
    return hn::MulAdd(weight, x, sum);
  }
};

// Like Fp32Math, but with cheaper exp2 and GELU. It is used between linear
// layers that multiply in 16 bits or fewer.
struct ApproximateFp32Math : Fp32Math {
  static constexpr bool kExact = false;
};

// Each lane holds two bf16 features, the first in the low half.
struct Bf16PairMath {
  static constexpr int kPack = 2;
  static constexpr bool kExact = false;

  static HWY_INLINE Vector Pack(const Vector* features) {
#if HWY_TARGET == HWY_AVX3_ZEN4
    // One instruction rounds both vectors, and another interleaves them.
    const hn::Repartition<uint16_t, Floats> halves;
    const auto rounded = hn::OrderedDemote2To(
        hn::Repartition<hwy::bfloat16_t, Floats>(), features[0], features[1]);
    const auto order =
        hn::MulAdd(hn::Iota(Words(), 0), hn::Set(Words(), 0x10001),
                   hn::Set(Words(), kLanes << 16));
    return hn::BitCast(
        Floats(), hn::TableLookupLanes(
                      hn::BitCast(halves, rounded),
                      hn::IndicesFromVec(halves, hn::BitCast(halves, order))));
#else
    const hn::Rebind<hwy::bfloat16_t, Floats> narrow;
    const auto bits = [&](Vector feature) HWY_ATTR {
      return As<uint32_t>(
          hn::PromoteTo(Floats(), hn::DemoteTo(narrow, feature)));
    };
    return hn::BitCast(Floats(), hn::Or(hn::ShiftRight<16>(bits(features[0])),
                                        bits(features[1])));
#endif
  }

  // Like Pack(), but rounds towards zero, which is cheaper.
  static HWY_INLINE Vector PackTruncated(const Vector* features) {
    return hn::BitCast(Floats(),
                       hn::InterleaveOdd(hn::Repartition<uint16_t, Floats>(),
                                         As<uint16_t>(features[0]),
                                         As<uint16_t>(features[1])));
  }

  // Transposes two vectors in place. On entry, each word is a pair of features
  // of one token. On return, there is a vector for each feature, and each word
  // is a pair of tokens.
  static HWY_INLINE void PairTokens(Vector* words) {
    const hn::Repartition<uint16_t, Floats> halves;
    const auto first = As<uint16_t>(words[0]);
    const auto second = As<uint16_t>(words[1]);
    words[0] = hn::BitCast(Floats(), hn::ConcatEven(halves, second, first));
    words[1] = hn::BitCast(Floats(), hn::ConcatOdd(halves, second, first));
  }

  static HWY_INLINE void Unpack(Vector lanes, Vector* features) {
    features[0] = hn::PromoteEvenTo(Floats(), As<hwy::bfloat16_t>(lanes));
    features[1] = hn::PromoteOddTo(Floats(), As<hwy::bfloat16_t>(lanes));
  }

  static HWY_INLINE Vector MultiplyAdd(Vector weight, Vector x, Vector sum) {
    // Hardware adds both products to `sum`. Emulation puts one in `rest`.
    Vector rest = hn::Zero(Floats());
    sum = hn::ReorderWidenMulAccumulate(Floats(), As<hwy::bfloat16_t>(weight),
                                        As<hwy::bfloat16_t>(x), sum, rest);
    return HWY_NATIVE_DOT_BF16 ? sum : hn::Add(sum, rest);
  }
};

// With AVX-512, the integer matmuls use VNNI instructions. Targets() offers
// those kernels only on a CPU that has them.

// Keeps the quantization scale of a row of zeros from being zero.
inline constexpr float kLeastScale = 1e-18f;

// Each lane holds two int16 features, which are accumulated in int32. A dot
// product never exceeds the product of the two vectors' L2 norms, so limiting
// those norms to kMaxOperandNorm and kMaxWeightNorm rules out overflow.
struct Int16PairMath {
  using Weight = int16_t;

  static constexpr int kPack = 2;
  static constexpr bool kHasOffset = false;
  static constexpr float kMaxOperandNorm = 32700;
  static constexpr float kMaxWeightNorm = 65400;

  // `features` hold whole numbers plus kRoundingMagic.
  static HWY_INLINE Vector Pack(const Vector* features) {
    return JoinLow<uint16_t>(features[0], features[1]);
  }

  static HWY_INLINE Vector MultiplyAdd(Vector weight, Vector x, Vector sum) {
#if ESMARK_HAS_AVX512
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(weight.raw));
    return sum;
#else
    const auto pairs =
        hn::WidenMulPairwiseAdd(Ints(), As<int16_t>(x), As<int16_t>(weight));
    return hn::BitCast(Floats(), hn::Add(As<int32_t>(sum), pairs));
#endif
  }
};

// Each lane holds four int8 features, which are accumulated in int32. The
// hardware takes one factor as unsigned, so activations are quantized
// asymmetrically, over the range from a token's least feature to its greatest.
// After GELU, that is twice as fine as a range that is symmetric about zero.
struct Int8QuadMath {
  using Weight = int8_t;

  static constexpr int kPack = 4;
  static constexpr bool kHasOffset = true;

  static HWY_INLINE Vector Pack(const Vector* features) {
    return JoinLow<uint16_t>(JoinLow<uint8_t>(features[0], features[1]),
                             JoinLow<uint8_t>(features[2], features[3]));
  }

  static HWY_INLINE Vector MultiplyAdd(Vector weight, Vector x, Vector sum) {
#if ESMARK_HAS_AVX512
    // From the intrinsic, GCC 15 makes a loop a third as fast.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(weight.raw));
    return sum;
#else
    return hn::BitCast(Floats(), hn::SumOfMulQuadAccumulate(
                                     Ints(), As<uint8_t>(x), As<int8_t>(weight),
                                     As<int32_t>(sum)));
#endif
  }
};

template <class Math>
concept IsFixedPoint = std::is_integral_v<typename Math::Weight>;

// The Math of a format's operands.
template <Format kFormat>
using OperandMath = std::conditional_t<
    FeaturesPerLane(kFormat) == 2, Bf16PairMath,
    std::conditional_t<TraitsOf(kFormat).features_per_step == 1, Fp32Math,
                       ApproximateFp32Math>>;

// The Math of the matmuls in a format's linear layers.
template <Format kFormat>
using ProductMath = std::conditional_t<
    kFormat == Format::kInt16Pairs, Int16PairMath,
    std::tuple_element_t<TraitsOf(kFormat).features_per_step / 2,
                         std::tuple<Fp32Math, Bf16PairMath, Int8QuadMath>>>;

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_ARITHMETIC_INL_H_
