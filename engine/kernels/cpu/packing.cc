#include "engine/kernels/cpu/packing.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace esmark::cpu {
namespace {

LinearRow RowOf(const LinearSpec& linear, int output) {
  return {&linear.weight.values()[size_t{1} * output * linear.weight.size(1)],
          linear.bias.value().values()[output]};
}

}  // namespace

PackedNorm PackNorm(const NormSpec& norm) {
  return {norm.weight.values(), norm.bias.value().values(), norm.epsilon};
}

PackedLinear PackLinear(const LinearSpec& linear, Format format,
                        Executor& executor) {
  std::vector<LinearRow> rows(linear.weight.size(0));
  for (int i = 0; i < std::ssize(rows); ++i) rows[i] = RowOf(linear, i);
  return executor.Pack(rows, linear.weight.size(1), format);
}

PackedLinear PackQkv(const AttentionSpec& attention, Format format,
                     Executor& executor) {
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
  return executor.Pack(rows, attention.query.weight.size(1), format);
}

PackedLinear PackOutput(const AttentionSpec& attention, Format format,
                        Executor& executor) {
  LinearSpec output = attention.output;
  const int size = output.weight.size(1) / attention.heads;
  if (size != Padded(size)) {
    const int outputs = output.weight.size(0);
    Array padded({outputs, int64_t{attention.heads} * Padded(size)});
    const float* from = output.weight.values().data();
    for (int64_t i = 0; i < int64_t{outputs} * attention.heads; ++i)
      std::copy_n(from + i * size, size, &padded.values[i * Padded(size)]);
    output.weight = HostTensor(std::move(padded));
  }
  return PackLinear(output, format, executor);
}

}  // namespace esmark::cpu
