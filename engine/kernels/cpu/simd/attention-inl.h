// Floating-point attention. It takes one tile of queries at a time, so its
// memory is linear in the sequence length.
//
// Softmax must shift the scores to keep their exponentials in range, but the
// shift need not be the true maximum. A guess from the first few keys is
// enough, and saves a pass over the scores and all rescaling. The rare tile
// whose guess was too low is recomputed.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
#endif

#include <algorithm>
#include <cstddef>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/gather-inl.h"
#include "engine/kernels/cpu/simd/softmax-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

template <class Math>
class HeadAttention {
 public:
  explicit HeadAttention(const AttentionTask& task)
      : task_(task),
        size_(task.layout.size),
        steps_(size_ / Math::kPack),
        padded_length_(RoundUp(task.length, kKeyMultiple)) {
    const ptrdiff_t head_words =
        ptrdiff_t{steps_} * RoundUp(task.length, kKeysPerGroup);
    context_ = task.scratch->ReserveScratch(
        kTileTokens * (size_ + steps_ + kStepsPerGroup) + 2 * head_words);
    queries_ =
        reinterpret_cast<Word*>(context_ + ptrdiff_t{size_} * kTileTokens);
    weights_ = queries_ + ptrdiff_t{steps_} * kTileTokens;
    keys_ = weights_ + ptrdiff_t{kStepsPerGroup} * kTileTokens;
    values_ = keys_ + head_words;
  }

  HWY_NOINLINE void Run() {
    GatherKeysAndValues();
    const int vectors = DivideUp(task_.end_query - task_.first_query, kLanes);
    ForEachTile(vectors, [&]<int kVectors>(int tile) HWY_ATTR {
      AttendTile<kVectors>(task_.first_query + tile * kTileTokens);
    });
  }

 private:
  // Keys are processed in groups whose softmax weights fit the L1 cache. The
  // second matmul (weights times values) sums over keys, so each of its steps
  // is a word of keys.
  static constexpr int kStepsPerGroup = 96;
  static constexpr int kKeysPerGroup = kStepsPerGroup * Math::kPack;
  static constexpr int kKeysToGuessFrom = 8;

  // Keys are padded to whole panels, and to whole iterations of the loop in
  // Accumulators::Multiply().
  static constexpr int kKeyMultiple =
      std::max(kPanel, kStepMultiple* Math::kPack);

  // In the two matmuls, keys and values take the place of a linear layer's
  // weights. Keys are laid out as [group][step][key], and values as
  // [group][feature][word of keys].
  static constexpr Strides kKeyStrides = {.step = kKeysPerGroup, .row = 1};
  static constexpr Strides kValueStrides = {.step = 1, .row = kStepsPerGroup};

  template <int kVectors>
  struct PerQuery {
    HWY_INLINE PerQuery() {}  // For Arm; see Accumulators().

    Vector at[kVectors];
  };

  Word* Keys(int key) const {
    const int within = key % kKeysPerGroup;
    return keys_ + ptrdiff_t{key - within} * steps_ + within;
  }

  Word* Values(int key) const {
    const int within = key % kKeysPerGroup;
    return values_ + ptrdiff_t{key - within} * steps_ + within / Math::kPack;
  }

  // Returns the sequence's tokens from `first` on, in this head's rows of
  // `tiles`.
  HWY_INLINE TokenWindow Window(Operand tiles, int first) const {
    return TokenWindow(tiles.FromRow(task_.head * steps_),
                       task_.first_token + first, task_.length - first);
  }

  HWY_NOINLINE void GatherKeysAndValues() {
    const int steps = steps_;
    const int key_row = task_.layout.heads * steps;
    const int value_row = 2 * key_row;
    for (int key = 0; key < padded_length_; key += kLanes * Math::kPack) {
      const TokenWindow first = Window(task_.qkv, key);
      const TokenWindow second = Window(task_.qkv, key + kLanes);
      Word* keys = Keys(key);
      Word* values = Values(key);
      for (int step = 0; step < steps;
           ++step, keys += kKeysPerGroup, values += kKeysPerGroup) {
        StoreAt(first.Load(key_row + step), keys, 0, 0);
        if constexpr (Math::kPack == 1) {
          StoreAt(first.Load(value_row + step), values, 0, 0);
        } else {
          StoreAt(second.Load(key_row + step), keys, 0, 1);
          Vector pair[] = {first.Load(value_row + step),
                           second.Load(value_row + step)};
          Math::PairTokens(pair);
          StoreAt(pair[0], values, 0, 0);
          StoreAt(pair[1], values + kValueStrides.row, 0, 0);
        }
      }
    }
  }

  // Returns the scores of the panel that starts at `key`, whose words are at
  // `keys`. Keys past the sequence's end get the lowest finite score.
  template <int kVectors>
  HWY_INLINE Accumulators<kVectors> Score(int key, const Word* keys) const {
    Accumulators<kVectors> scores;
    scores.template Multiply<Math, kKeyStrides>(keys, queries_, steps_);
    if (HWY_UNLIKELY(key + kPanel > task_.length)) {
      const Vector real_keys = Splat(static_cast<float>(task_.length - key));
      scores.ForEach([&](Vector& score, int row, int) HWY_ATTR {
        score =
            hn::IfThenElse(hn::Lt(Splat(static_cast<float>(row)), real_keys),
                           score, Splat(hwy::LowestValue<float>()));
      });
    }
    return scores;
  }

  // Returns the shift to add to each query's scores, so that the highest among
  // the first `keys` scores gets a weight of 1. The shift is NaN if one of
  // those scores is not finite.
  template <int kVectors>
  HWY_NOINLINE PerQuery<kVectors> Shift(int keys) const {
    PerQuery<kVectors> zero_or_nan;
    PerQuery<kVectors> highest;
    for (Vector& each : zero_or_nan.at) each = hn::Zero(Floats());
    for (Vector& each : highest.at) each = Splat(hwy::LowestValue<float>());
    for (int key = 0; key < keys; key += kPanel) {
      Score<kVectors>(key, Keys(key))
          .ForEach([&](Vector& score, int, int v) HWY_ATTR {
            highest.at[v] = hn::Max(highest.at[v], score);
            zero_or_nan.at[v] = hn::MulAdd(score, Splat(0), zero_or_nan.at[v]);
          });
    }
    PerQuery<kVectors> shift;
    for (int v = 0; v < kVectors; ++v) {
      shift.at[v] =
          hn::Add(zero_or_nan.at[v],
                  hn::Sub(Splat(Softmax<Math>::kScoreOffset), highest.at[v]));
    }
    return shift;
  }

  // Fills `weights_` for the group of keys [first, end), and adds their sum to
  // `totals`.
  template <int kVectors>
  HWY_NOINLINE HWY_FLATTEN void ComputeSoftmaxWeights(
      int first, int end, const PerQuery<kVectors>& shift,
      PerQuery<kVectors>& totals) {
    PerQuery<kVectors> sums;
    for (Vector& sum : sums.at) sum = hn::Zero(Floats());
    const Word* keys = Keys(first);
    Word* rows = weights_;
    for (int key = first; key < end; key += kPanel, keys += kPanel,
             rows += kPanel / Math::kPack * kTileTokens) {
      Accumulators<kVectors> scores = Score<kVectors>(key, keys);
      ESMARK_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        ESMARK_UNROLL
        for (Vector& score : scores.at[v]) score = hn::Add(score, shift.at[v]);
        Softmax<Math>::ComputeSoftmaxWeights(scores.at[v], rows, v, sums.at[v]);
      }
    }
    for (int v = 0; v < kVectors; ++v)
      totals.at[v] = hn::Add(totals.at[v], sums.at[v]);
  }

  // Adds the weighted values of the group of keys [first, end) to `context_`.
  template <int kVectors>
  HWY_NOINLINE HWY_FLATTEN void AccumulateValues(int first, int end) {
    const Word* values = Values(first);
    for (int feature = 0; feature < size_; feature += kPanel) {
      float* context = context_ + ptrdiff_t{feature} * kTileTokens;
      Accumulators<kVectors> sums;
      sums.template Multiply<Math, kValueStrides>(
          values + feature * kValueStrides.row, weights_,
          (end - first) / Math::kPack);
      if (first > 0) sums.Add(context);
      sums.Store(context);
    }
  }

  // Returns softmax's denominators, and leaves its numerators in `context_`.
  template <int kVectors>
  HWY_INLINE PerQuery<kVectors> Accumulate(const PerQuery<kVectors>& shift) {
    PerQuery<kVectors> totals;
    // Clamped weights are always finite, so a NaN has to propagate from the
    // shift into the totals here.
    for (int v = 0; v < kVectors; ++v)
      totals.at[v] = hn::Mul(shift.at[v], Splat(0));
    for (int first = 0; first < padded_length_; first += kKeysPerGroup) {
      const int end = std::min(first + kKeysPerGroup, padded_length_);
      ComputeSoftmaxWeights(first, end, shift, totals);
      AccumulateValues<kVectors>(first, end);
    }
    return totals;
  }

  // Multiplies the queries by kScoreScale. That is a power of two, so there is
  // no rounding error.
  static HWY_INLINE Vector ScaleQueries(Vector words) {
    if constexpr (Softmax<Math>::kScoreScale == 1) {
      return words;
    } else {
      Vector features[Math::kPack];
      Math::Unpack(words, features);
      for (Vector& feature : features)
        feature = hn::Mul(feature, Splat(Softmax<Math>::kScoreScale));
      return Math::Pack(features);
    }
  }

  // Writes the results of the tile of queries that starts at `first`.
  template <int kVectors>
  HWY_INLINE void AttendTile(int first) {
    const int steps = steps_;
    for (int v = 0; v < kVectors; ++v) {
      const TokenWindow in = Window(task_.qkv, first + v * kLanes);
      const TokenWindow out = Window(task_.out, first + v * kLanes);
      for (int step = 0; step < steps; ++step) {
        StoreAt(ScaleQueries(in.Load(step)), queries_, step, v);
        out.PrepareToStore(step);
      }
    }

    PerQuery<kVectors> totals =
        Accumulate(Shift<kVectors>(std::min(kKeysToGuessFrom, task_.length)));
    bool overflowed = false;
    for (const Vector& total : totals.at)
      overflowed |=
          !hn::AllTrue(Floats(), hn::Lt(total, Splat(kOverflowedTotal)));
    if (HWY_UNLIKELY(overflowed))
      totals = Accumulate(Shift<kVectors>(task_.length));

    for (int v = 0; v < kVectors; ++v) {
      const TokenWindow out = Window(task_.out, first + v * kLanes);
      const Vector scale = hn::Div(Splat(1), totals.at[v]);
      for (int step = 0; step < steps; ++step) {
        Vector features[Math::kPack];
        ESMARK_UNROLL
        for (int i = 0; i < Math::kPack; ++i)
          features[i] =
              hn::Mul(LoadAt(context_, step * Math::kPack + i, v), scale);
        out.Store(Math::Pack(features), step);
      }
    }
  }

  const AttentionTask& task_;
  const int size_;
  const int steps_;  // The rows of one head in an operand.
  const int padded_length_;

  // Each of these three is one tile of scratch memory.
  float* context_;
  Word* queries_;
  Word* weights_;  // The softmax weights of one group of keys.

  Word* keys_;
  Word* values_;
};

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_ATTENTION_INL_H_
