#include "engine/kernels/cpu/packing.h"

#include <cstddef>
#include <iterator>
#include <vector>

#include "ATen/ops/constant_pad_nd.h"

namespace esmark::cpu {
namespace {

// Where feature `i` of a head of `size` lies among queries and keys: the two
// halves are interleaved, so that rotary's partners are adjacent.
constexpr int RotaryPlace(int i, int size) {
  return i < size / 2 ? 2 * i : 2 * (i - size / 2) + 1;
}

LinearRow RowOf(const LinearSpec& linear, int output) {
  return {&Values(linear.weight)[output * linear.weight.size(1)],
          Values(linear.bias)[output]};
}

}  // namespace

PackedNorm PackNorm(const NormSpec& norm) {
  return {Values(norm.weight), Values(norm.bias), norm.epsilon};
}

PackedLinear PackLinear(const LinearSpec& linear, Format format,
                        Executor& executor) {
  std::vector<LinearRow> rows(Size(linear.weight, 0));
  for (int i = 0; i < std::ssize(rows); ++i) rows[i] = RowOf(linear, i);
  return executor.Pack(rows, Size(linear.weight, 1), format);
}

PackedLinear PackQkv(const AttentionSpec& attention, Format format,
                     Executor& executor) {
  const int size = Size(attention.query.weight, 0) / attention.heads;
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
  return executor.Pack(rows, Size(attention.query.weight, 1), format);
}

PackedLinear PackOutput(const AttentionSpec& attention, Format format,
                        Executor& executor) {
  LinearSpec output = attention.output;
  const int size = Size(output.weight, 1) / attention.heads;
  if (size != Padded(size)) {
    output.weight =
        at::constant_pad_nd(output.weight.view({-1, attention.heads, size}),
                            {0, Padded(size) - size})
            .flatten(1);
  }
  return PackLinear(output, format, executor);
}

}  // namespace esmark::cpu
