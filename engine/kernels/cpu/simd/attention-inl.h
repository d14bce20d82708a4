// Attention, a tile of queries at a time, in memory linear in the length.
//
// Softmax needs some shift to keep its powers in range, but not the true
// maximum. A guess from the first few keys serves, and spares a pass over the
// scores and all rescaling. The rare tile whose guess was too low is redone.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/gather-inl.h"
#include "engine/kernels/cpu/simd/math-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

template <class Math>
class HeadAttention {
 public:
  explicit HeadAttention(const AttentionTask& task)
      : task_(task),
        size_(task.layout.size),
        steps_(size_ / Math::kPack),
        padded_length_(RoundUp(task.length, kKeyMultiple)) {
    const ptrdiff_t head_words = ptrdiff_t{steps_} * padded_length_;
    staged_ = task.scratch->ReserveScratch(
        kTileTokens * (2 * size_ + kKeysPerBlock) + 2 * head_words);
    context_ = staged_ + ptrdiff_t{size_} * kTileTokens;
    weights_ = context_ + ptrdiff_t{size_} * kTileTokens;
    keys_ = weights_ + ptrdiff_t{kKeysPerBlock} * kTileTokens;
    values_ = keys_ + head_words;
  }

  HWY_NOINLINE void Run() {
    GatherKeysAndValues();
    const Tiles queries = task_.qkv.FromRow(task_.head * steps_);
    const Tiles out = task_.out.FromRow(task_.head * steps_);
    const int total = task_.end_query - task_.first_query;
    ForEachTile(DivideUp(total, kLanes), [&]<int kVectors>(int tile) HWY_ATTR {
      const int first =
          task_.first_token + task_.first_query + tile * kTileTokens;
      const int count = std::min(kTileTokens, total - tile * kTileTokens);
      GatherTile(queries, steps_, first, count, staged_);
      AttendTile<kVectors>();
      ScatterTile(staged_, steps_, first, count, out);
    });
  }

 private:
  // The softmax weights of this many keys fit the L1 cache.
  static constexpr int kKeysPerBlock = 128;
  static constexpr int kKeysToGuessFrom = 8;

  // Keys are padded to whole panels, and to whole rounds of Sums::Multiply().
  static constexpr int kKeyMultiple =
      std::max(kPanel, kStepMultiple* Math::kPack);

  // One weight is at least 1, so 2^-64 is as good as 0, and is no denormal.
  static constexpr float kMinExponent = -64;
  static constexpr float kMaxExponent = 100;
  static constexpr float kOverflowed = 0x1p99f;

  template <int kVectors>
  struct PerQuery {
    HWY_INLINE PerQuery() {}  // As for Sums.

    Vector at[kVectors];
  };

  // Both take the place of weights in a product, so both are laid out as
  // panels. Keys are [panel of keys][step][key]. The second product sums over
  // keys, so values are [panel of features][step of keys][feature].
  HWY_NOINLINE void GatherKeysAndValues() {
    const int section = task_.layout.heads * steps_;
    const Tiles keys = task_.qkv.FromRow(section + task_.head * steps_);
    const Tiles values = task_.qkv.FromRow(2 * section + task_.head * size_);
    constexpr int kRun = kTileTokens / kKeyMultiple * kKeyMultiple;
    for (int first = 0; first < padded_length_; first += kRun) {
      const int count = std::min(task_.length - first, kRun);
      const int wanted = std::min(padded_length_ - first, kRun);
      GatherTile(keys, steps_, task_.first_token + first, count, staged_);
      float* out = keys_ + ptrdiff_t{first} * steps_;
      for (int key = 0; key < wanted; key += kPanel) {
        for (int step = 0; step < steps_; ++step, out += kPanel) {
          std::memcpy(out, staged_ + step * kTileTokens + key,
                      kPanel * sizeof(float));
        }
      }
      GatherTile(values, size_, task_.first_token + first, count, staged_);
      for (int feature = 0; feature < size_; feature += kPanel) {
        TransposePanel<Math>(staged_ + ptrdiff_t{feature} * kTileTokens, wanted,
                             Values(feature, first));
      }
    }
  }

  float* Values(int feature, int key) const {
    return values_ +
           (ptrdiff_t{feature} * padded_length_ + ptrdiff_t{key} * kPanel) /
               Math::kPack;
  }

  // Returns the scores of a panel of keys plus `start`. Keys past the end of
  // the sequence score as low as can be.
  template <int kVectors>
  HWY_INLINE Sums<kVectors> Score(int key,
                                  const PerQuery<kVectors>& start) const {
    Sums<kVectors> scores;
    scores.ForEach([&](Vector& score, int, int v)
                       HWY_ATTR { score = start.at[v]; });
    scores.template Multiply<Math>(keys_ + ptrdiff_t{key} * steps_, staged_,
                                   steps_);
    if (HWY_UNLIKELY(key + kPanel > task_.length)) {
      scores.ForEach([&](Vector& score, int row, int) HWY_ATTR {
        if (key + row >= task_.length) score = Splat(hwy::LowestValue<float>());
      });
    }
    return scores;
  }

  // Returns minus each query's highest score among the first `keys`, or NaN if
  // one of those is not finite.
  template <int kVectors>
  HWY_NOINLINE PerQuery<kVectors> Shift(int keys) const {
    PerQuery<kVectors> zero;
    PerQuery<kVectors> shift;
    for (Vector& each : zero.at) each = hn::Zero(Floats());
    for (Vector& each : shift.at) each = Splat(hwy::HighestValue<float>());
    PerQuery<kVectors> zero_or_nan = zero;
    for (int key = 0; key < keys; key += kPanel) {
      Score(key, zero).ForEach([&](Vector& score, int, int v) HWY_ATTR {
        shift.at[v] = hn::Min(shift.at[v], hn::Neg(score));
        zero_or_nan.at[v] = hn::MulAdd(score, Splat(0), zero_or_nan.at[v]);
      });
    }
    for (int v = 0; v < kVectors; ++v)
      shift.at[v] = hn::Add(shift.at[v], zero_or_nan.at[v]);
    return shift;
  }

  // Fills `weights_` for keys [first, end), and adds their sum to `totals`.
  template <int kVectors>
  HWY_NOINLINE void Weigh(int first, int end, const PerQuery<kVectors>& shift,
                          PerQuery<kVectors>& totals) {
    float* const rows = weights_;
    float* out = rows;
    for (int key = first; key < end; key += kPanel, out += kPanel * kTileTokens)
      Score(key, shift).Store(out);
    for (int v = 0; v < kVectors; ++v)
      totals.at[v] =
          hn::Add(totals.at[v], Exponentiate(rows + v * kLanes, end - first));
  }

  // Turns a column of scores into an operand of weights, and returns their sum.
  static HWY_NOINLINE Vector Exponentiate(float* column, int keys) {
    constexpr int kRows = kInterleaved;
    Vector sum = hn::Zero(Floats());
    const float* in = column;
    for (; keys > 0; keys -= kRows, in += kRows * kTileTokens,
                     column += kRows / Math::kPack * kTileTokens) {
      Vectors<kRows> weights;
      ESMARK_UNROLL
      for (int i = 0; i < kRows; ++i) weights[i] = LoadAt(in, i, 0);
      ClampAroundZero(weights, kMinExponent, kMaxExponent);
      Exp2<Math::kExact ? 5 : 3>(weights);
      ESMARK_UNROLL
      for (int i = 0; i < kRows; i += Math::kPack)
        StoreAt(Math::Pack(&weights[i]), column, i / Math::kPack, 0);
      ESMARK_UNROLL
      for (int width = kRows / 2; width > 0; width /= 2) {
        ESMARK_UNROLL
        for (int i = 0; i < width; ++i)
          weights[i] = hn::Add(weights[i], weights[i + width]);
      }
      sum = hn::Add(sum, weights[0]);
    }
    return sum;
  }

  // Adds the weighted values of keys [first, end) to `context_`.
  template <int kVectors>
  HWY_NOINLINE void Mix(int first, int end) {
    for (int feature = 0; feature < size_; feature += kPanel) {
      float* context = context_ + ptrdiff_t{feature} * kTileTokens;
      Sums<kVectors> sums;
      sums.Clear();
      sums.template Multiply<Math>(Values(feature, first), weights_,
                                   (end - first) / Math::kPack);
      if (first > 0) sums.Add(context);
      sums.Store(context);
    }
  }

  // Returns softmax's denominators, and leaves its numerators in `context_`.
  template <int kVectors>
  HWY_INLINE PerQuery<kVectors> Accumulate(const PerQuery<kVectors>& shift) {
    PerQuery<kVectors> totals;
    // The clamped weights are always finite, so a NaN must get in here.
    for (int v = 0; v < kVectors; ++v)
      totals.at[v] = hn::Mul(shift.at[v], Splat(0));

    for (int first = 0; first < padded_length_; first += kKeysPerBlock) {
      const int end = std::min(first + kKeysPerBlock, padded_length_);
      Weigh(first, end, shift, totals);
      Mix<kVectors>(first, end);
    }
    return totals;
  }

  // Replaces the queries in `staged_` by their result, as an operand.
  template <int kVectors>
  HWY_INLINE void AttendTile() {
    PerQuery<kVectors> totals =
        Accumulate(Shift<kVectors>(std::min(kKeysToGuessFrom, task_.length)));
    bool overflowed = false;
    for (const Vector& total : totals.at) {
      overflowed |= !hn::AllTrue(Floats(), hn::Lt(total, Splat(kOverflowed)));
    }
    if (HWY_UNLIKELY(overflowed))
      totals = Accumulate(Shift<kVectors>(task_.length));

    for (int v = 0; v < kVectors; ++v) {
      const Vector scale = hn::Div(Splat(1), totals.at[v]);
      for (int step = 0; step < steps_; ++step) {
        Vector features[Math::kPack];
        ESMARK_UNROLL
        for (int i = 0; i < Math::kPack; ++i) {
          features[i] =
              hn::Mul(LoadAt(context_, step * Math::kPack + i, v), scale);
        }
        StoreAt(Math::Pack(features), staged_, step, v);
      }
    }
  }

  const AttentionTask& task_;
  const int size_;
  const int steps_;  // Rows of one head's queries or keys.
  const int padded_length_;

  // A tile each.
  float* staged_;  // Whatever is gathered passes through it.
  float* context_;
  float* weights_;

  float* keys_;
  float* values_;
};

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
