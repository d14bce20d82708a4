// Conversions between LibTorch's tensors and the engine's own, and aliases for
// block specifications that hold LibTorch's tensors.

#ifndef ESMARK_LIBTORCH_TENSORS_H_
#define ESMARK_LIBTORCH_TENSORS_H_

#include "ATen/core/Tensor.h"
#include "ATen/ops/from_blob.h"
#include "ATen/ops/zeros.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/kernels/blocks.h"

namespace esmark::internal {

using DeviceLinear = BasicLinearSpec<at::Tensor>;
using DeviceNorm = BasicNormSpec<at::Tensor>;
using DeviceEmbed = BasicEmbedSpec<at::Tensor>;
using DeviceAttention = BasicAttentionSpec<at::Tensor>;
using DeviceFeedForward = BasicFeedForwardSpec<at::Tensor>;
using DeviceHead = BasicHeadSpec<at::Tensor>;
using DeviceProjection = BasicProjectionSpec<at::Tensor>;

// Returns the bias of a linear layer or a norm, or zeros if it has none.
inline at::Tensor BiasOrZeros(const auto& spec) {
  return spec.bias ? *spec.bias
                   : at::zeros({spec.weight.size(0)}, spec.weight.options());
}

inline Array ToArray(const at::Tensor& tensor) {
  Array array(tensor.sizes().vec());
  at::from_blob(array.values.data(), array.shape).copy_(tensor.cpu());
  return array;
}

// These return a view without copying. The view must not be written to, and
// must not outlive the viewed data.
inline at::Tensor ViewOf(absl::Span<const float> values,
                         at::IntArrayRef shape) {
  return at::from_blob(const_cast<float*>(values.data()), shape);
}
inline at::Tensor ViewOf(const Array& array) {
  return ViewOf(array.values, array.shape);
}
inline at::Tensor ViewOf(const HostTensor& tensor) {
  return ViewOf(tensor.values(), tensor.shape());
}

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_TENSORS_H_
