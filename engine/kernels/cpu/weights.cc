#include "engine/kernels/cpu/weights.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "absl/types/span.h"
#include "hwy/base.h"

namespace esmark::cpu {
namespace {

constexpr int kMaxChunkSteps = 640;
constexpr int kPanelsPerTask = 16;

using Bf16Pair = std::array<hwy::bfloat16_t, 2>;

// Returns step `step` of a row of weights.
template <typename T>
T Encode(const float* weights, int step) {
  if constexpr (std::is_same_v<T, Bf16Pair>) {
    return {Encode<hwy::bfloat16_t>(weights, 2 * step),
            Encode<hwy::bfloat16_t>(weights, 2 * step + 1)};
  } else {
    return hwy::ConvertScalarTo<T>(weights[step]);
  }
}

std::vector<float> PaddedCopy(absl::Span<const float> values) {
  std::vector<float> copy(Padded(static_cast<int>(values.size())));
  std::ranges::copy(values, copy.begin());
  return copy;
}

}  // namespace

PackedLinear::PackedLinear(absl::Span<const LinearRow> rows, int inputs,
                           Format format, Geometry geometry, ThreadPool& pool)
    : format_(format),
      panel_(geometry.panel),
      steps_(Padded(inputs) / FeaturesPerLane(format)),
      chunk_steps_(Padded(DivideUp(steps_, DivideUp(steps_, kMaxChunkSteps)))),
      bias_(Padded(static_cast<int>(rows.size()))) {
  std::ranges::transform(rows, bias_.begin(), &LinearRow::bias);
  switch (format) {
    case Format::kFp32:
      Pack<float>(rows, inputs, pool);
      break;
    case Format::kFp16Weights:
      Pack<hwy::float16_t>(rows, inputs, pool);
      break;
    case Format::kBf16Weights:
      Pack<hwy::bfloat16_t>(rows, inputs, pool);
      break;
    case Format::kBf16Pairs:
      Pack<Bf16Pair>(rows, inputs, pool);
      break;
  }
}

template <typename T>
void PackedLinear::Pack(absl::Span<const LinearRow> rows, int inputs,
                        ThreadPool& pool) {
  buffer_.Reserve<T>(size_t{1} * steps_ * outputs());
  const int task_rows = kPanelsPerTask * panel_;
  const int count = static_cast<int>(rows.size());
  pool.Run(DivideUp(count, task_rows), [&](int task, int /*thread*/) {
    std::vector<float> padded;
    for (int i = task * task_rows; i < std::min(count, (task + 1) * task_rows);
         ++i) {
      const float* weights = rows[i].weights;
      if (weights == nullptr) continue;
      if (inputs != Padded(inputs)) {
        padded = PaddedCopy({weights, static_cast<size_t>(inputs)});
        weights = padded.data();
      }
      for (int first = 0; first < steps_; first += chunk_steps_) {
        T* out = Panel<T>(first, i / panel_) + i % panel_;
        const int end = first + ChunkSteps(first);
        for (int step = first; step < end; ++step, out += panel_) {
          *out = Encode<T>(weights, step);
        }
      }
    }
  });
}

PackedNorm::PackedNorm(absl::Span<const float> weight,
                       absl::Span<const float> bias, double epsilon)
    : width(static_cast<int>(weight.size())),
      epsilon(static_cast<float>(epsilon)),
      weight(PaddedCopy(weight)),
      bias(PaddedCopy(bias)) {}

}  // namespace esmark::cpu
