#include "engine/kernels/cpu/packing.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/cpu/balance.h"

namespace esmark::internal::cpu {
namespace {

LinearRow RowOf(const LinearSpec& linear, int output) {
  return {&linear.weight.values()[size_t{1} * output * linear.weight.size(1)],
          linear.bias ? linear.bias->values()[output] : 0};
}

std::vector<LinearRow> RowsOf(const LinearSpec& linear) {
  std::vector<LinearRow> rows(linear.weight.size(0));
  for (int i = 0; i < std::ssize(rows); ++i) rows[i] = RowOf(linear, i);
  return rows;
}

// Fuses the three projections into one, as HeadLayout describes.
std::vector<LinearRow> QkvRows(const AttentionSpec& attention) {
  const int size = attention.query.weight.size(0) / attention.heads;
  std::vector<LinearRow> rows;
  for (const LinearSpec* part :
       {&attention.query, &attention.key, &attention.value}) {
    for (int head = 0; head < attention.heads; ++head) {
      const size_t first = rows.size();
      rows.resize(first + Padded(size));
      for (int i = 0; i < size; ++i) {
        const int place = part == &attention.value ? i : RotaryPlace(i, size);
        rows[first + place] = RowOf(*part, head * size + i);
      }
    }
  }
  return rows;
}

// Interleaves the rows of SiLU's inputs with those of the gate.
std::vector<LinearRow> SwiGluRows(const LinearSpec& up,
                                  const LinearSpec& gate) {
  std::vector<LinearRow> rows;
  for (int i = 0; i < up.weight.size(0); ++i)
    rows.insert(rows.end(), {RowOf(up, i), RowOf(gate, i)});
  rows.resize(size_t{2} * Padded(up.weight.size(0)));
  return rows;
}

// Packs a norm of the queries or of the keys, in the order of QkvRows().
PackedNorm PackNormOfHeads(const NormSpec& norm, int heads) {
  const int size = norm.weight.size(0) / heads;
  const auto reordered = [&](const HostTensor& tensor) {
    std::vector<float> values(tensor.values().size());
    for (int i = 0; i < std::ssize(values); ++i)
      values[i - i % size + RotaryPlace(i % size, size)] = tensor.values()[i];
    return values;
  };
  return {reordered(norm.weight), reordered(norm.bias.value_or(HostTensor())),
          norm.epsilon, heads};
}

std::optional<PackedQkNorm> PackQkNorm(const AttentionSpec& attention) {
  if (!attention.qk_norm) return std::nullopt;
  return PackedQkNorm{
      PackNormOfHeads(attention.qk_norm->query, attention.heads),
      PackNormOfHeads(attention.qk_norm->key, attention.heads)};
}

// Returns the output projection, for inputs whose heads are padded.
LinearSpec WithPaddedHeads(LinearSpec output, int heads) {
  const int size = output.weight.size(1) / heads;
  if (size == Padded(size)) return output;
  const int outputs = output.weight.size(0);
  Array padded({outputs, int64_t{heads} * Padded(size)});
  const float* from = output.weight.values().data();
  for (int64_t i = 0; i < int64_t{outputs} * heads; ++i)
    std::copy_n(from + i * size, size, &padded.values[i * Padded(size)]);
  output.weight = HostTensor(std::move(padded));
  return output;
}

// Packs `rows`, which read the output of `norm`. Balancing changes `norm`.
PackedLinear PackAfterNorm(PackedNorm& norm, absl::Span<const LinearRow> rows,
                           Format format, Executor& executor) {
  std::vector<float> factors;
  if (IsFixedPointFormat(format))
    factors = BalancingFactors(OutputMagnitudes(norm), rows, executor);
  for (size_t i = 0; i < factors.size(); ++i) {
    norm.weight[i] /= factors[i];
    norm.bias[i] /= factors[i];
  }
  return executor.Pack(rows, norm.width, format, factors);
}

// Packs the output projection. Attention only averages the values, so balancing
// can rescale this layer's input by rescaling the rows of `values`.
PackedLinear PackAfterValues(const PackedNorm& norm,
                             absl::Span<LinearRow> values,
                             const LinearSpec& output, Format format,
                             Executor& executor) {
  const std::vector<LinearRow> rows = RowsOf(output);
  std::vector<float> factors;
  if (IsFixedPointFormat(format)) {
    factors = BalancingFactors(
        OutputMagnitudes(values, OutputMagnitudes(norm), executor), rows,
        executor);
  }
  for (size_t i = 0; i < factors.size(); ++i) values[i].scale = 1 / factors[i];
  return executor.Pack(rows, output.weight.size(1), format, factors);
}

}  // namespace

PackedNorm PackNorm(const NormSpec& norm) {
  return {norm.weight.values(), norm.bias.value_or(HostTensor()).values(),
          norm.epsilon};
}

PackedLinear PackLinear(const LinearSpec& linear, Format format,
                        Executor& executor) {
  return executor.Pack(RowsOf(linear), linear.weight.size(1), format);
}

PackedAttention PackAttention(const AttentionSpec& attention, Format format,
                              Executor& executor) {
  const HeadLayout layout = {
      attention.heads,
      Padded(attention.query.weight.size(0) / attention.heads)};
  std::vector<float> inv_freq(layout.size / 2);
  if (attention.inv_freq)
    std::ranges::copy(attention.inv_freq->values(), inv_freq.begin());
  PackedNorm norm = PackNorm(attention.norm);
  std::vector<LinearRow> rows = QkvRows(attention);
  PackedLinear output = PackAfterValues(
      norm, absl::MakeSpan(rows).last(layout.width()),
      WithPaddedHeads(attention.output, attention.heads), format, executor);
  PackedLinear qkv = PackAfterNorm(norm, rows, format, executor);
  return {layout,
          std::move(norm),
          std::move(qkv),
          std::move(output),
          std::move(inv_freq),
          static_cast<float>(attention.scale * std::numbers::log2e),
          3 * 2.0 * static_cast<double>(attention.query.weight.values().size()),
          PackQkNorm(attention),
          static_cast<float>(attention.residual_scale)};
}

PackedFeedForward PackFeedForward(const FeedForwardSpec& feed_forward,
                                  Format format, Executor& executor) {
  PackedNorm norm = PackNorm(feed_forward.norm);
  const std::optional<LinearSpec>& gate = feed_forward.gate;
  PackedLinear up = PackAfterNorm(
      norm, gate ? SwiGluRows(feed_forward.up, *gate) : RowsOf(feed_forward.up),
      format, executor);
  using enum PackedFeedForward::Kind;
  return {std::move(norm), std::move(up),
          PackLinear(feed_forward.down, format, executor),
          gate ? kSwiGlu : kGelu,
          static_cast<float>(feed_forward.residual_scale)};
}

}  // namespace esmark::internal::cpu
