#include "engine/checkpoint/tensor_reader.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>

#include "ATen/ops/empty.h"
#include "ATen/ops/from_blob.h"
#include "base/huge_pages.h"

namespace esmark {
namespace {

// Few enough that LibTorch converts them on the calling thread.
constexpr int64_t kPieceElements = 16384;
constexpr int64_t kTaskElements = 32 * kPieceElements;

at::ScalarType TypeOf(const TensorView& view) {
  if (view.dtype == "F32") return at::kFloat;
  if (view.dtype == "F16") return at::kHalf;
  if (view.dtype == "BF16") return at::kBFloat16;
  return view.dtype == "F64" ? at::kDouble : at::ScalarType::Undefined;
}

// `bytes` may not be aligned: in the published 35M and 150M files, no float is.
void ConvertOnThisThread(std::string_view bytes, at::ScalarType type,
                         float* out) {
  if (type == at::kFloat) {
    std::memcpy(out, bytes.data(), bytes.size());
    return;
  }
  const size_t size = at::elementSize(type);
  const at::Tensor aligned = at::empty(kPieceElements, type);
  for (; !bytes.empty(); out += kPieceElements) {
    const size_t copied = bytes.copy(static_cast<char*>(aligned.data_ptr()),
                                     kPieceElements * size);
    const auto count = static_cast<int64_t>(copied / size);
    at::from_blob(out, count).copy_(aligned.narrow(0, 0, count));
    bytes.remove_prefix(copied);
  }
}

}  // namespace

bool IsFloatingPoint(const TensorView& view) {
  return TypeOf(view) != at::ScalarType::Undefined;
}

at::Tensor TensorReader::Read(const Checkpoint::Tensor& stored) {
  ++reads_;
  const TensorView& view = stored.view;
  const auto evict = [file = stored.file, bytes = view.bytes](void*) {
    file->Evict(bytes);
  };
  at::Tensor flat;
  if (TypeOf(view) == at::kFloat &&
      reinterpret_cast<uintptr_t>(view.bytes.data()) % sizeof(float) == 0) {
    flat =
        at::from_blob(const_cast<char*>(view.bytes.data()),
                      static_cast<int64_t>(view.bytes.size() / sizeof(float)),
                      evict, at::kFloat);
  } else {
    flat = Convert(view.bytes, TypeOf(view));
    evict(nullptr);
  }
  return view.strides.empty()
             ? flat.view(view.shape)
             : flat.as_strided(view.shape, view.strides).contiguous();
}

at::Tensor TensorReader::Convert(std::string_view bytes, at::ScalarType type) {
  const auto size = static_cast<int64_t>(at::elementSize(type));
  at::Tensor out = at::empty(std::ssize(bytes) / size, at::kFloat);
  float* values = out.data_ptr<float>();
  PreferHugePages(values, out.nbytes());
  pool_.Run(static_cast<int>((out.numel() + kTaskElements - 1) / kTaskElements),
            [&](int task, int /*thread*/) {
              const int64_t first = task * kTaskElements;
              ConvertOnThisThread(
                  bytes.substr(first * size, kTaskElements * size), type,
                  values + first);
            });
  return out;
}

}  // namespace esmark
