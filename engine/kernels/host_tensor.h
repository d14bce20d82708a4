#ifndef ESMARK_ENGINE_KERNELS_HOST_TENSOR_H_
#define ESMARK_ENGINE_KERNELS_HOST_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "base/array.h"

namespace esmark::internal {

inline int64_t CountElements(absl::Span<const int64_t> shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

// A read-only, row-major fp32 tensor in host memory. Copies share its values,
// which may lie in a mapped file.
class HostTensor {
 public:
  HostTensor() = default;

  // `values` may be null for a placeholder, which has only a shape.
  HostTensor(std::vector<int64_t> shape, std::shared_ptr<const float> values)
      : shape_(std::move(shape)), values_(std::move(values)) {}

  explicit HostTensor(Array array) : shape_(array.shape) {
    const auto owner = std::make_shared<const Array>(std::move(array));
    values_ = std::shared_ptr<const float>(owner, owner->values.data());
  }

  const std::vector<int64_t>& shape() const { return shape_; }
  int size(int dimension) const { return static_cast<int>(shape_[dimension]); }

  // Returns the values, or an empty span for a placeholder.
  absl::Span<const float> values() const {
    if (values_ == nullptr) return {};
    return {values_.get(), static_cast<size_t>(CountElements(shape_))};
  }

  // Returns a handle that identifies the storage, so tied tensors have the same
  // owner. Holding the handle does not keep the values alive.
  std::weak_ptr<const void> owner() const { return values_; }

  // Returns a copy that shares nothing with this tensor.
  Array ToArray() const {
    Array array;
    array.shape = shape_;
    array.values.assign(values().begin(), values().end());
    return array;
  }

 private:
  std::vector<int64_t> shape_;
  std::shared_ptr<const float> values_;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_HOST_TENSOR_H_
