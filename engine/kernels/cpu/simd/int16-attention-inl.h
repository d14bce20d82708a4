// Attention with both matmuls in int16, for CPUs without bf16 instructions.
//
// - Each feature of the keys has a quantization scale, which is moved into the
//   queries. So an outlier channel does no harm.
// - Each query has a scale, which keeps its scores within int32.
// - Keys are taken in groups. A group's softmax weights are relative to its own
//   highest score, so they use the whole range of int16.
// - Each feature of a group's values has a scale, which keeps the weighted sums
//   within int32. Groups are combined in fp32, as in FlashAttention.
//
// Every scale depends only on its own sequence, not on the rest of the batch. A
// scale is NaN if any value that it covers is not finite, which is how NaNs
// propagate.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_INT16_ATTENTION_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_INT16_ATTENTION_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_INT16_ATTENTION_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_INT16_ATTENTION_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/gather-inl.h"
#include "engine/kernels/cpu/simd/softmax-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// The sum and the maximum of absolute values, in each lane.
class Magnitudes {
 public:
  HWY_INLINE Magnitudes() : sum_(hn::Zero(Floats())), max_(sum_) {}

  HWY_INLINE void Add(Vector x) {
    sum_ = hn::Add(sum_, hn::Abs(x));
    max_ = hn::Max(max_, hn::Abs(x));
  }

  // Reduces across lanes, and broadcasts the results to every lane.
  HWY_INLINE void MergeLanes() {
    sum_ = hn::SumOfLanes(Floats(), sum_);
    max_ = hn::MaxOfLanes(Floats(), max_);
  }

  // ScaleForMax() returns the quantization scale that maps the largest
  // magnitude to `limit`. ScaleForSum() returns one that maps the sum of
  // magnitudes to at most `limit`, and also keeps each value within int16.
  HWY_INLINE Vector ScaleForMax(float limit) const {
    return hn::MulAdd(sum_, Splat(0),
                      AtLeast(kLeastScale, hn::Mul(max_, Splat(1 / limit))));
  }
  HWY_INLINE Vector ScaleForSum(float limit) const {
    const Vector scale = hn::Max(hn::Mul(sum_, Splat(1 / limit)),
                                 ScaleForMax(Int16PairMath::kMaxOperandNorm));
    return hn::MulAdd(sum_, Splat(0), scale);
  }

 private:
  Vector sum_;
  Vector max_;
};

class Int16HeadAttention {
 public:
  explicit Int16HeadAttention(const AttentionTask& task)
      : task_(task),
        size_(task.layout.size),
        steps_(size_ / Math::kPack),
        padded_length_(RoundUp(task.length, kKeyMultiple)),
        whole_length_(RoundUp(task.length, kKeysPerGroup)) {
    const ptrdiff_t head_floats = ptrdiff_t{size_} * whole_length_;
    const int groups = whole_length_ / kKeysPerGroup;
    context_ = task.scratch->ReserveScratch(
        kTileTokens * (size_ + steps_ + kKeysPerGroup) + 3 * head_floats +
        size_ * (1 + groups));
    gathered_ = context_ + ptrdiff_t{size_} * kTileTokens;
    queries_ = reinterpret_cast<Word*>(gathered_ + 2 * head_floats);
    scores_ = queries_ + ptrdiff_t{steps_} * kTileTokens;
    keys_ = scores_ + ptrdiff_t{kKeysPerGroup} * kTileTokens;
    values_ = keys_ + head_floats / Math::kPack;
    key_scales_ = &values_[head_floats / Math::kPack].bits;
    value_scales_ = key_scales_ + size_;
  }

  HWY_NOINLINE void Run() {
    Gather();
    QuantizeKeys();
    QuantizeValues();
    const int vectors = DivideUp(task_.end_query - task_.first_query, kLanes);
    ForEachTile(vectors, [&]<int kVectors>(int tile) HWY_ATTR {
      AttendTile<kVectors>(task_.first_query + tile * kTileTokens);
    });
  }

 private:
  using Math = Int16PairMath;

  // A group's scores fit the L1 cache. Its keys are padded to whole iterations
  // of the loop in Accumulators::Multiply(), which are whole panels too.
  static constexpr int kKeysPerGroup = 96;
  static constexpr int kKeyMultiple = kStepMultiple * Math::kPack;
  static_assert(kKeyMultiple % kPanel == 0 &&
                kKeysPerGroup % (2 * kLanes) == 0);

  // Keys are [group][step][key], and values are [group][feature][pair of keys].
  static constexpr Strides kKeyStrides = {.step = kKeysPerGroup, .row = 1};
  static constexpr Strides kValueStrides = {.step = 1,
                                            .row = kKeysPerGroup / 2};

  // Scores stay within 2^30, so that the difference of two fits in int32 too.
  // The sums leave room for rounding each of their terms up.
  static constexpr int32_t kLowestScore = -(1 << 30);
  static constexpr float kLargestKey = 8191;
  static constexpr float kLargestQuerySum = 130'000;
  // Weights stay below 2^15, and so their sums of products below 2^31.
  static constexpr float kLog2OfLargestWeight = 14.999f;
  static constexpr float kLargestValueSum = 65'400;

  // The online softmax state of each query of a tile.
  template <int kVectors>
  struct Queries {
    HWY_INLINE Queries() {}  // For Arm; see Accumulators().

    Vector scale[kVectors];    // Converts integer scores to base-2 exponents.
    Vector highest[kVectors];  // The highest score so far, as int32.
    Vector total[kVectors];    // The weights' sum, relative to `highest`.
    // The factors that rescale the earlier groups, and the current group, to be
    // relative to `highest`.
    Vector earlier_factor[kVectors];
    Vector group_factor[kVectors];
  };

  static HWY_INLINE Vector MaxOfInts(Vector a, Vector b) {
    return hn::BitCast(Floats(), hn::Max(As<int32_t>(a), As<int32_t>(b)));
  }

  // Returns the base-2 exponent of the softmax weight of `score`, shifted so
  // that `highest` has the exponent `offset`.
  static HWY_INLINE Vector Exponent(Vector score, Vector highest, Vector scale,
                                    float offset) {
    const auto difference = hn::Sub(As<int32_t>(score), As<int32_t>(highest));
    return AtLeast(kMinExponent, hn::MulAdd(hn::ConvertTo(Floats(), difference),
                                            scale, Splat(offset)));
  }

  // Returns the sequence's tokens from `first` on, in this head's rows of
  // `tiles`.
  HWY_INLINE TokenWindow Window(Operand tiles, int first) const {
    return TokenWindow(tiles.FromRow(task_.head * size_),
                       task_.first_token + first, task_.length - first);
  }

  // Returns a row of `gathered_`. The first `size_` rows are the keys'
  // features, and the rest are the values'.
  float* GatheredRow(int row) const {
    return gathered_ + ptrdiff_t{row} * whole_length_;
  }

  HWY_NOINLINE void Gather() {
    const int size = size_;
    const int width = task_.layout.width();
    for (int key = 0; key < RoundUp(task_.length, 2 * kLanes); key += kLanes) {
      const TokenWindow in = Window(task_.qkv, key);
      for (int i = 0; i < size; ++i) {
        hn::Store(in.Load(width + i), Floats(), GatheredRow(i) + key);
        hn::Store(in.Load(2 * width + i), Floats(),
                  GatheredRow(size + i) + key);
      }
    }
  }

  static HWY_INLINE Magnitudes MagnitudesOf(const float* row, int count) {
    Magnitudes magnitudes;
    for (int i = 0; i < count; i += kLanes)
      magnitudes.Add(hn::Load(Floats(), row + i));
    magnitudes.MergeLanes();
    return magnitudes;
  }

  HWY_NOINLINE void QuantizeKeys() {
    for (int step = 0; step < steps_; ++step) {
      const float* rows[] = {GatheredRow(2 * step), GatheredRow(2 * step + 1)};
      Vector inverses[2];
      for (int i = 0; i < 2; ++i) {
        const Vector scale =
            MagnitudesOf(rows[i], task_.length).ScaleForMax(kLargestKey);
        key_scales_[2 * step + i] = hn::GetLane(scale);
        inverses[i] = hn::Div(Splat(1), scale);
      }
      for (int key = 0; key < padded_length_; key += kLanes) {
        Vector pair[2];
        ESMARK_UNROLL
        for (int i = 0; i < 2; ++i) {
          pair[i] = hn::MulAdd(hn::Load(Floats(), rows[i] + key), inverses[i],
                               Splat(kRoundingMagic));
        }
        const int within = key % kKeysPerGroup;
        StoreAt(Math::Pack(pair),
                keys_ + ptrdiff_t{key - within} * steps_ +
                    step * kKeysPerGroup + within,
                0, 0);
      }
    }
  }

  HWY_NOINLINE void QuantizeValues() {
    const hn::Repartition<int16_t, Floats> halves;
    Word* words = values_;
    float* scales = value_scales_;
    for (int first = 0; first < task_.length; first += kKeysPerGroup) {
      const int count = std::min(kKeysPerGroup, task_.length - first);
      for (int i = 0; i < size_; ++i, words += kValueStrides.row) {
        const float* row = GatheredRow(size_ + i) + first;
        const Vector scale =
            MagnitudesOf(row, count).ScaleForSum(kLargestValueSum);
        *scales++ = hn::GetLane(scale);
        const Vector inverse = hn::Div(Splat(1), scale);
        const auto rounded = [&](int key) HWY_ATTR {
          return As<int16_t>(hn::MulAdd(hn::Load(Floats(), row + key), inverse,
                                        Splat(kRoundingMagic)));
        };
        for (int key = 0; key < count; key += 2 * kLanes) {
          const auto pairs =
              hn::ConcatEven(halves, rounded(key + kLanes), rounded(key));
          StoreAt(hn::BitCast(Floats(), pairs), words + key / 2, 0, 0);
        }
      }
    }
  }

  // Fills vector `v` of `queries_` from token `first` on, and returns its
  // scale.
  HWY_NOINLINE Vector QuantizeQueries(int first, int v) {
    const TokenWindow in = Window(task_.qkv, first);
    const TokenWindow out = Window(task_.out, first);
    Magnitudes magnitudes;
    for (int i = 0; i < size_; ++i) {
      const Vector feature = hn::Mul(in.Load(i), Splat(key_scales_[i]));
      magnitudes.Add(feature);
      StoreAt(feature, context_, i, v);
      out.PrepareToStore(i);
    }
    const Vector scale =
        magnitudes.ScaleForSum(kLargestQuerySum - static_cast<float>(steps_));
    const Vector inverse = hn::Div(Splat(1), scale);
    for (int step = 0; step < steps_; ++step) {
      Vector pair[2];
      ESMARK_UNROLL
      for (int i = 0; i < 2; ++i) {
        pair[i] = hn::MulAdd(LoadAt(context_, 2 * step + i, v), inverse,
                             Splat(kRoundingMagic));
      }
      StoreAt(Math::Pack(pair), queries_, step, v);
    }
    return scale;
  }

  // Fills `scores_` for the `count` padded keys from `first` on.
  template <int kVectors>
  HWY_NOINLINE HWY_FLATTEN void Score(int first, int count) {
    const Word* keys = keys_ + ptrdiff_t{first} * steps_;
    const Word* queries = queries_;
    float* rows = &scores_->bits;
    const int steps = steps_;
    for (int key = 0; key < count;
         key += kPanel, rows += kPanel * kTileTokens) {
      Accumulators<kVectors> scores;
      scores.template Multiply<Math, kKeyStrides>(keys + key, queries, steps);
      scores.Store(rows);
    }
  }

  // Replaces the scores of the first `count` keys with pairs of softmax
  // weights, which take half as many rows. The padding keys, up to `padded`,
  // get weights of zero.
  template <int kVectors>
  HWY_NOINLINE HWY_FLATTEN void ComputeSoftmaxWeights(
      int count, int padded, Queries<kVectors>& queries) {
    Word* rows = scores_;
    for (int v = 0; v < kVectors; ++v) {
      for (int key = count; key < padded; ++key)
        StoreAt(LoadAt(rows, 0, v), rows, key, v);
      Vectors<kInterleaved> x;
      ESMARK_UNROLL
      for (int i = 0; i < kInterleaved; ++i) x[i] = LoadAt(rows, i, v);
      for (int key = kInterleaved; key < padded; key += kInterleaved) {
        ESMARK_UNROLL
        for (int i = 0; i < kInterleaved; ++i)
          x[i] = MaxOfInts(x[i], LoadAt(rows, key + i, v));
      }
      const Vector highest =
          MaxOfInts(MaxOfInts(x[0], x[1]), MaxOfInts(x[2], x[3]));
      const Vector scale = queries.scale[v];

      const Vector ones = hn::BitCast(Floats(), hn::Set(Words(), 0x0001'0001));
      Vector total = hn::Zero(Floats());
      for (int key = 0; key < padded; key += kInterleaved) {
        ESMARK_UNROLL
        for (int i = 0; i < kInterleaved; ++i) {
          x[i] = Exponent(LoadAt(rows, key + i, v), highest, scale,
                          kLog2OfLargestWeight);
        }
        Exp2<3>(x);
        if (HWY_UNLIKELY(key + kInterleaved > count)) {
          ESMARK_UNROLL
          for (int i = 0; i < kInterleaved; ++i)
            x[i] = hn::Mul(x[i], Splat(key + i < count ? 1 : 0));
        }
        ESMARK_UNROLL
        for (int i = 0; i < kInterleaved; i += 2) {
          const Vector rounded[] = {hn::Add(x[i], Splat(kRoundingMagic)),
                                    hn::Add(x[i + 1], Splat(kRoundingMagic))};
          const Vector pairs = Math::Pack(rounded);
          StoreAt(pairs, rows, (key + i) / 2, v);
          total = Math::MultiplyAdd(ones, pairs, total);
        }
      }

      const Vector overall = MaxOfInts(queries.highest[v], highest);
      Vectors<2> factors = {Exponent(queries.highest[v], overall, scale, 0),
                            Exponent(highest, overall, scale, 0)};
      Exp2<5>(factors);
      queries.highest[v] = overall;
      queries.earlier_factor[v] = factors[0];
      queries.group_factor[v] = factors[1];
      queries.total[v] = hn::MulAdd(
          queries.total[v], factors[0],
          hn::Mul(hn::ConvertTo(Floats(), As<int32_t>(total)), factors[1]));
    }
  }

  // Adds the weighted values of the `count` keys from `first` on to `context_`.
  template <int kVectors>
  HWY_NOINLINE HWY_FLATTEN void AccumulateValues(
      int first, int count, const Queries<kVectors>& queries) {
    const Word* values = values_ + ptrdiff_t{first} * steps_;
    const float* scales = value_scales_ + first / kKeysPerGroup * size_;
    for (int feature = 0; feature < size_; feature += kPanel) {
      float* context = context_ + ptrdiff_t{feature} * kTileTokens;
      Accumulators<kVectors> sums;
      sums.template Multiply<Math, kValueStrides>(
          values + feature * kValueStrides.row, scores_, count / Math::kPack);
      sums.ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
        sum = hn::Mul(hn::Mul(hn::ConvertTo(Floats(), As<int32_t>(sum)),
                              Splat(scales[feature + row])),
                      queries.group_factor[v]);
        if (first > 0) {
          sum = hn::MulAdd(LoadAt(context, row, v), queries.earlier_factor[v],
                           sum);
        }
        StoreAt(sum, context, row, v);
      });
    }
  }

  // Writes the results of the tile of queries that starts at `first_query`.
  template <int kVectors>
  HWY_INLINE void AttendTile(int first_query) {
    Queries<kVectors> queries;
    for (int v = 0; v < kVectors; ++v) {
      queries.scale[v] = QuantizeQueries(first_query + v * kLanes, v);
      queries.highest[v] = hn::BitCast(Floats(), hn::Set(Ints(), kLowestScore));
      queries.total[v] = hn::Mul(queries.scale[v], Splat(0));
    }
    for (int first = 0; first < task_.length; first += kKeysPerGroup) {
      const int padded = std::min(kKeysPerGroup, padded_length_ - first);
      Score<kVectors>(first, padded);
      ComputeSoftmaxWeights(std::min(padded, task_.length - first), padded,
                            queries);
      AccumulateValues(first, padded, queries);
    }
    for (int v = 0; v < kVectors; ++v) {
      const TokenWindow out = Window(task_.out, first_query + v * kLanes);
      const Vector scale = hn::Div(Splat(1), queries.total[v]);
      for (int i = 0; i < size_; ++i)
        out.Store(hn::Mul(LoadAt(context_, i, v), scale), i);
    }
  }

  const AttentionTask& task_;
  const int size_;
  const int steps_;
  const int padded_length_;
  const int whole_length_;  // The length, rounded up to whole groups.

  // Each of these three is one tile of scratch memory.
  float* context_;
  Word* queries_;
  Word* scores_;  // One group's scores, and then its softmax weights.

  float* gathered_;  // [feature of the keys, then of the values][key]
  Word* keys_;
  Word* values_;
  float* key_scales_;    // [feature]
  float* value_scales_;  // [group][feature]
};

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_INT16_ATTENTION_INL_H_
