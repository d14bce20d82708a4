#include "engine/checkpoint/tensor_reader.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "base/half.h"
#include "base/huge_pages.h"

namespace esmark::internal {
namespace {

// `bytes` need not be aligned. In the published 35M and 150M files, every float
// is misaligned.
template <typename Stored, typename Widen>
void ConvertEach(const char* bytes, size_t count, float* out, Widen widen) {
  for (size_t i = 0; i < count; ++i) {
    Stored stored;
    std::memcpy(&stored, bytes + i * sizeof(stored), sizeof(stored));
    out[i] = widen(stored);
  }
}

void ConvertFp32(const char* bytes, size_t count, float* out) {
  std::memcpy(out, bytes, count * sizeof(float));
}

void ConvertFp64(const char* bytes, size_t count, float* out) {
  ConvertEach<double>(bytes, count, out,
                      [](double value) { return static_cast<float>(value); });
}

void ConvertBf16(const char* bytes, size_t count, float* out) {
  ConvertEach<uint16_t>(bytes, count, out,
                        [](uint16_t bits) { return Bf16BitsToFloat(bits); });
}

void ConvertFp16(const char* bytes, size_t count, float* out) {
  // Not every CPU has an instruction that converts fp16, and a lookup table is
  // faster than converting in software.
  static const auto* const table = [] {
    auto* values = new std::array<float, 1 << 16>;
    for (size_t bits = 0; bits < values->size(); ++bits)
      (*values)[bits] = Fp16BitsToFloat(static_cast<uint16_t>(bits));
    return values;
  }();
  ConvertEach<uint16_t>(
      bytes, count, out,
      [values = table->data()](uint16_t bits) { return values[bits]; });
}

using Converter = void (*)(const char* bytes, size_t count, float* out);

// Returns null for a dtype that is not floating point.
Converter ConverterFor(const TensorView& view) {
  if (view.dtype == "F32") return ConvertFp32;
  if (view.dtype == "F16") return ConvertFp16;
  if (view.dtype == "BF16") return ConvertBf16;
  return view.dtype == "F64" ? ConvertFp64 : nullptr;
}

// Copies the elements that `view`'s strides select into row-major order.
Array GatherStrided(const float* elements, const TensorView& view) {
  Array array(view.shape);
  std::vector<int64_t> index(view.shape.size());
  int64_t offset = 0;
  for (float& value : array.values) {
    value = elements[offset];
    // Advance the index like an odometer, last dimension first.
    for (size_t i = index.size(); i-- > 0;) {
      if (++index[i] < view.shape[i]) {
        offset += view.strides[i];
        break;
      }
      offset -= (view.shape[i] - 1) * view.strides[i];
      index[i] = 0;
    }
  }
  return array;
}

}  // namespace

bool IsFloatingPoint(const TensorView& view) {
  return ConverterFor(view) != nullptr;
}

HostTensor TensorReader::Read(const Checkpoint::Tensor& stored) {
  ++reads_;
  const TensorView& view = stored.view;
  const auto evict = [file = stored.file, bytes = view.bytes](const float*) {
    file->Evict(bytes);
  };
  std::shared_ptr<const float> elements;
  if (view.dtype == "F32" &&
      reinterpret_cast<uintptr_t>(view.bytes.data()) % alignof(float) == 0) {
    elements.reset(reinterpret_cast<const float*>(view.bytes.data()), evict);
  } else {
    elements = Convert(view);
    evict(nullptr);
  }
  if (view.strides.empty()) return {view.shape, std::move(elements)};
  return HostTensor(GatherStrided(elements.get(), view));
}

std::shared_ptr<const float> TensorReader::Convert(const TensorView& view) {
  constexpr size_t kTaskElements = size_t{1} << 19;
  const size_t element_bytes = BytesPerElement(view.dtype);
  const size_t count = view.bytes.size() / element_bytes;
  const std::shared_ptr<float[]> values =
      std::make_unique_for_overwrite<float[]>(count);
  PreferHugePages(values.get(), count * sizeof(float));
  if (pool_ == nullptr) pool_ = std::make_unique<ThreadPool>(threads_);
  pool_->Run(static_cast<int>((count + kTaskElements - 1) / kTaskElements),
             [&](int task, int /*thread*/) {
               const size_t first = task * kTaskElements;
               ConverterFor(view)(view.bytes.data() + first * element_bytes,
                                  std::min(kTaskElements, count - first),
                                  values.get() + first);
             });
  return {values, values.get()};
}

}  // namespace esmark::internal
