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
#include "engine/kernels/cpu/simd/math-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

// Calls `copy(words, row, offset from first, count)` for each of
// the runs that hold tokens [first, first + count) of `rows` rows.
template <class Copy>
HWY_INLINE void ForEachRun(Tiles tiles, int first_row, int rows, int first,
                           int count, const Copy& copy) {
  for (int done = 0; done < count;) {
    const int column = (first + done) % kTileTokens;
    const int run = std::min(kTileTokens - column, count - done);
    float* words = tiles.Row((first + done) / kTileTokens, first_row) + column;
    for (int row = 0; row < rows; ++row, words += kTileTokens) {
      copy(words, row, done, run);
    }
    done += run;
  }
}

HWY_INLINE void CopyRun(const float* from, int count, float* to) {
  // With a constant size, the usual case compiles to three vector moves.
  if (count == kTileTokens) {
    std::memcpy(to, from, kTileTokens * sizeof(float));
  } else {
    std::memcpy(to, from, count * sizeof(float));
  }
}

template <class Math>
class HeadAttention {
 public:
  explicit HeadAttention(const AttentionTask& task)
      : task_(task),
        size_(task.layout.size),
        steps_(size_ / Math::kPack),
        // Room for the zeros, and an odd number of cache lines so that rows
        // spread over the cache.
        stride_(RoundUp(task.length + 2 * kLanes, 32) + 16) {
    context_ = task.scratch->ReserveScratch(
        size_t{kTileTokens} * (size_ + kKeysPerBlock) + 3 * stride_ * size_);
    weights_ = context_ + ptrdiff_t{size_} * kTileTokens;
    queries_ = weights_ + ptrdiff_t{kKeysPerBlock} * kTileTokens;
    keys_ = queries_ + size_ * stride_;
    values_ = keys_ + size_ * stride_;
  }

  HWY_NOINLINE void Run() {
    const int section = task_.layout.heads * steps_;
    const int query_row = task_.head * steps_;
    const int count = task_.end_query - task_.first_query;
    float* const rows = queries_;
    Gather(query_row, steps_, task_.first_query, count, rows);
    Gather(section + query_row, steps_, 0, task_.length, keys_);
    Gather(2 * section + task_.head * size_, size_, 0, task_.length, values_);
    if constexpr (Math::kPack == 2) PairValues();

    ForEachTile(DivideUp(count, kLanes), [&]<int kVectors>(int tile) HWY_ATTR {
      queries_ = rows + ptrdiff_t{tile} * kTileTokens;
      AttendTile<kVectors>();
    });
    ForEachRun(task_.out, query_row, steps_,
               task_.first_token + task_.first_query, count,
               [&](float* words, int row, int offset, int run) HWY_ATTR {
                 CopyRun(rows + row * stride_ + offset, run, words);
               });
  }

 private:
  // The softmax weights of this many keys fit the L1 cache.
  static constexpr int kKeysPerBlock = 128;
  static constexpr int kKeysToGuessFrom = 8;

  // One weight is at least 1, so 2^-64 is as good as 0, and is no denormal.
  static constexpr float kMinExponent = -64;
  static constexpr float kMaxExponent = 100;
  static constexpr float kOverflowed = 0x1p99f;

  template <int kVectors>
  struct PerQuery {
    Vector at[kVectors];
  };

  // Copies tokens of the sequence into rows, with zeros as far as is ever read.
  HWY_NOINLINE void Gather(int first_row, int rows, int first, int count,
                           float* out) const {
    ForEachRun(task_.qkv, first_row, rows, task_.first_token + first, count,
               [&](const float* words, int row, int offset, int run) HWY_ATTR {
                 CopyRun(words, run, out + row * stride_ + offset);
               });
    for (int row = 0; row < rows; ++row) {
      std::fill_n(out + row * stride_ + count, std::max(2 * kLanes, kPanel),
                  0.0f);
    }
  }

  // The second product sums over keys, so there adjacent keys share a lane.
  HWY_INLINE void PairValues() {
    for (int row = 0; row < size_; ++row) {
      float* values = values_ + row * stride_;
      for (int key = 0; key < task_.length; key += 2 * kLanes) {
        Vector pair[2];
        hn::LoadInterleaved2(Floats(), values + key, pair[0], pair[1]);
        hn::Store(Math::Pack(pair), Floats(), values + key / 2);
      }
    }
  }

  // Returns the scores of a panel of keys plus `start`. Keys past the end of
  // the sequence score as low as can be.
  template <int kVectors>
  HWY_INLINE Sums<kVectors> Score(int key,
                                  const PerQuery<kVectors>& start) const {
    Sums<kVectors> scores;
    scores.ForEach([&](Vector& score, int, int v)
                       HWY_ATTR { score = start.at[v]; });
    const float* keys = keys_ + key;
    const float* queries = queries_;
    HWY_UNROLL(4)
    for (int step = 0; step < steps_; ++step) {
      scores.template MultiplyAdd<Math>(keys, 1, queries);
      keys += stride_;
      queries += stride_;
    }
    if (HWY_UNLIKELY(key + kPanel > task_.length)) {
      scores.ForEach([&](Vector& score, int row, int) HWY_ATTR {
        if (key + row >= task_.length) score = Splat(hwy::LowestValue<float>());
      });
    }
    return scores;
  }

  // Returns minus each query's highest score among the first `keys`.
  template <int kVectors>
  HWY_NOINLINE PerQuery<kVectors> Shift(int keys) const {
    PerQuery<kVectors> zero;
    PerQuery<kVectors> shift;
    for (Vector& each : zero.at) each = hn::Zero(Floats());
    for (Vector& each : shift.at) each = Splat(hwy::HighestValue<float>());
    for (int key = 0; key < keys; key += kPanel) {
      Score(key, zero).ForEach([&](Vector& score, int, int v) HWY_ATTR {
        shift.at[v] = hn::Min(shift.at[v], hn::Neg(score));
      });
    }
    return shift;
  }

  // Fills `weights_` for keys [first, end), and adds their sum to `totals`.
  template <int kVectors>
  HWY_NOINLINE void Weigh(int first, int end, const PerQuery<kVectors>& shift,
                          PerQuery<kVectors>& totals) {
    PerQuery<kVectors> sums;
    for (Vector& sum : sums.at) sum = hn::Zero(Floats());
    float* out = weights_;
    for (int key = first; key < end; key += kPanel) {
      Sums<kVectors> scores = Score(key, shift);
      ESMARK_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        ESMARK_UNROLL
        for (Vector& score : scores.at[v])
          score = ClampAroundZero(score, kMinExponent, kMaxExponent);
        Exp2<Math>(scores.at[v]);
        ESMARK_UNROLL
        for (const Vector& weight : scores.at[v])
          sums.at[v] = hn::Add(sums.at[v], weight);
      }
      scores.template Store<Math>(out);
      out += kPanel / Math::kPack * kTileTokens;
    }
    for (int v = 0; v < kVectors; ++v) {
      totals.at[v] = hn::Add(totals.at[v], sums.at[v]);
    }
  }

  // Adds the weighted values of keys [first, end) to `context_`.
  template <int kVectors>
  HWY_NOINLINE void Mix(int first, int end) {
    const int steps = DivideUp(end - first, Math::kPack);
    for (int feature = 0; feature < size_; feature += kPanel) {
      const float* values = values_ + feature * stride_ + first / Math::kPack;
      const float* weights = weights_;
      float* context = context_ + ptrdiff_t{feature} * kTileTokens;
      Sums<kVectors> sums;
      sums.Clear();
      HWY_UNROLL(4)
      for (int step = 0; step < steps; ++step, weights += kTileTokens) {
        sums.template MultiplyAdd<Math>(values + step, stride_, weights);
      }
      if (first > 0) sums.Add(context);
      sums.Store(context);
    }
  }

  // Returns softmax's denominators, and leaves its numerators in `context_`.
  template <int kVectors>
  HWY_INLINE PerQuery<kVectors> Accumulate(const PerQuery<kVectors>& shift) {
    PerQuery<kVectors> totals;
    for (Vector& total : totals.at) total = hn::Zero(Floats());
    for (int first = 0; first < task_.length; first += kKeysPerBlock) {
      const int end = std::min(first + kKeysPerBlock, task_.length);
      Weigh(first, end, shift, totals);
      Mix<kVectors>(first, end);
    }
    return totals;
  }

  // Replaces the tile at `queries_` by its result, as an operand.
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
        StoreAt(Math::Pack(features), queries_ + step * stride_, 0, v);
      }
    }
  }

  const AttentionTask& task_;
  const int size_;
  const int steps_;  // Rows of one head's queries or keys.
  const ptrdiff_t stride_;

  // A tile each.
  float* context_;
  float* weights_;

  // Rows of `stride_` words. `queries_` moves along them a tile at a time.
  float* queries_;
  float* keys_;
  float* values_;
};

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
