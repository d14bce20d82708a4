// Copies between LibTorch's tensors and plain arrays.

#ifndef ESMARK_ENGINE_KERNELS_TENSOR_ARRAY_H_
#define ESMARK_ENGINE_KERNELS_TENSOR_ARRAY_H_

#include <memory>
#include <utility>

#include "ATen/core/Tensor.h"
#include "ATen/ops/from_blob.h"
#include "base/array.h"

namespace esmark {

inline Array ToArray(const at::Tensor& tensor) {
  Array array(tensor.sizes().vec());
  at::from_blob(array.values.data(), array.shape).copy_(tensor.cpu());
  return array;
}

inline at::Tensor ToTensor(const Array& array) {
  return at::from_blob(const_cast<float*>(array.values.data()), array.shape)
      .clone();
}

// Takes over the values, so that none of LibTorch's threads wakes to copy them.
inline at::Tensor ToTensor(Array&& array) {
  const auto owner = std::make_shared<Array>(std::move(array));
  return at::from_blob(owner->values.data(), owner->shape, [owner](void*) {});
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_TENSOR_ARRAY_H_
