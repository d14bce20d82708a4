// An out-of-tree LibTorch back end, as a vendor would write it. Devices sim:0
// to sim:3 live in host memory and compute on the CPU. Like GPUs, they refuse
// an operator whose tensors are on different devices.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "ATen/EmptyTensor.h"
#include "ATen/core/Tensor.h"
#include "ATen/core/dispatch/Dispatcher.h"
#include "ATen/native/CPUFallback.h"
#include "ATen/ops/_reshape_alias_native.h"
#include "ATen/ops/as_strided_native.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/from_blob.h"
#include "ATen/ops/view_native.h"
#include "c10/core/DeviceGuard.h"
#include "c10/core/impl/DeviceGuardImplInterface.h"
#include "c10/core/impl/alloc_cpu.h"
#include "torch/library.h"

namespace esmark {
namespace {

constexpr c10::DeviceType kSim = c10::DeviceType::PrivateUse1;
constexpr c10::DeviceIndex kDevices = 4;

thread_local c10::DeviceIndex current_index = 0;

// Tells LibTorch which device is current, and how many there are.
class Guard final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return kSim; }
  c10::DeviceIndex deviceCount() const noexcept override { return kDevices; }

  c10::Device getDevice() const override { return {kSim, current_index}; }
  void setDevice(c10::Device device) const override {
    TORCH_CHECK(device.index() < kDevices, "there is no ", device);
    uncheckedSetDevice(device);
  }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    current_index = device.index();
  }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device old = getDevice();
    setDevice(device);
    return old;
  }

  // Everything is synchronous.
  c10::Stream getStream(c10::Device device) const override {
    return c10::Stream(c10::Stream::DEFAULT, device);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    return getStream(stream.device());
  }
  void synchronizeDevice(c10::DeviceIndex /*index*/) const override {}
};

class Allocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* data = c10::alloc_cpu(bytes);
    // Fresh memory reads as NaN, so that using it shows.
    std::fill_n(static_cast<uint8_t*>(data), bytes, 0xff);
    return {data, data, c10::free_cpu, c10::Device(kSim, current_index)};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

Allocator* TheAllocator() {
  static auto* const allocator = new Allocator;
  return allocator;
}

// Both need the guard, or every tensor would land on the current device.
at::Tensor Empty(c10::IntArrayRef shape, std::optional<at::ScalarType> type,
                 std::optional<at::Layout> /*layout*/,
                 std::optional<at::Device> device,
                 std::optional<bool> /*pinned*/,
                 std::optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(
      shape, TheAllocator(), c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
      c10::dtype_or_default(type), format);
}

at::Tensor EmptyStrided(c10::IntArrayRef shape, c10::IntArrayRef strides,
                        std::optional<at::ScalarType> type,
                        std::optional<at::Layout> /*layout*/,
                        std::optional<at::Device> device,
                        std::optional<bool> /*pinned*/) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(
      shape, strides, TheAllocator(),
      c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
      c10::dtype_or_default(type));
}

at::Tensor OnHost(const at::Tensor& tensor) {
  return tensor.is_cpu()
             ? tensor
             : at::from_blob(tensor.data_ptr(), tensor.sizes(),
                             tensor.strides(), tensor.scalar_type());
}

// The one operator that may cross between devices.
at::Tensor Copy(const at::Tensor& from, const at::Tensor& to,
                bool /*non_blocking*/) {
  if (to.numel() > 0) OnHost(to).copy_(OnHost(from));
  return to;
}

at::Tensor CopyAndResize(const at::Tensor& from, const at::Tensor& to) {
  if (to.sizes() != from.sizes()) {
    c10::TensorImpl* resized = to.unsafeGetTensorImpl();
    resized->set_storage_keep_dtype(
        at::empty(from.sizes(), to.options()).storage());
    resized->set_storage_offset(0);
    resized->set_sizes_contiguous(from.sizes());
  }
  return Copy(from, to, /*non_blocking=*/false);
}

// LibTorch's fallback would quietly gather tensors from anywhere.
void RunOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  std::optional<c10::Device> first;
  const auto check = [&](const c10::IValue& value) {
    if (!value.isTensor() || !value.toTensor().defined()) return;
    const at::Tensor& tensor = value.toTensor();
    if (tensor.is_cpu() && tensor.dim() == 0) return;  // A plain number.
    TORCH_CHECK(first.value_or(tensor.device()) == tensor.device(),
                op.schema().name(),
                " expected all tensors on one device, but found ",
                first.value_or(tensor.device()), " and ", tensor.device());
    first = tensor.device();
  };
  for (const c10::IValue& argument :
       torch::jit::last(*stack, op.schema().arguments().size())) {
    check(argument);
    if (argument.isList()) std::ranges::for_each(argument.toListRef(), check);
  }
  at::native::cpu_fallback(op, stack);
}

// NOLINTBEGIN: LibTorch's macros, which run when the library is loaded.
C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  c10::register_privateuse1_backend("sim");
  c10::SetAllocator(kSim, TheAllocator());
  library.impl("empty.memory_format", Empty);
  library.impl("empty_strided", EmptyStrided);
  library.impl("_copy_from", Copy);
  library.impl("_copy_from_and_resize", CopyAndResize);
  // A view must share its storage, so it cannot fall back.
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<RunOnCpu>());
}
// NOLINTEND

}  // namespace
}  // namespace esmark
