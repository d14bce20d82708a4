// A simulated accelerator, written as a vendor would write an out-of-tree
// LibTorch backend. Devices sim:0 to sim:3 use host memory and compute on the
// CPU. Like GPUs, they reject an operator whose tensors are on different
// devices. They have kernels for linear layers and attention, and use
// LibTorch's CPU fallback for the rest.
//
// ESMARK_SIM_LACKS lists features to remove from the devices: any of "kernels",
// "addmm", "fp64" and "memory".
//
// ESMARK_SIM_LOCKS names a folder, and makes each device admit one process at a
// time, as a GPU does in exclusive-process mode. The folder gets a lock file
// for each device that is used.

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ATen/EmptyTensor.h"
#include "ATen/core/Tensor.h"
#include "ATen/core/dispatch/Dispatcher.h"
#include "ATen/native/CPUFallback.h"
#include "ATen/ops/_reshape_alias_native.h"
#include "ATen/ops/as_strided_native.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/from_blob.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/scaled_dot_product_attention.h"
#include "ATen/ops/view_native.h"
#include "c10/core/DeviceGuard.h"
#include "c10/core/impl/DeviceGuardImplInterface.h"
#include "c10/core/impl/alloc_cpu.h"
#include "torch/library.h"

namespace esmark::internal {
namespace {

constexpr c10::DeviceType kSim = c10::DeviceType::PrivateUse1;
constexpr c10::DeviceIndex kDevices = 4;

thread_local c10::DeviceIndex current_index = 0;

bool Lacks(std::string_view feature) {
  const char* list = std::getenv("ESMARK_SIM_LACKS");
  return list != nullptr &&
         std::string_view(list).find(feature) != std::string_view::npos;
}

// Takes the current device's lock, which lasts until the process ends.
void ClaimDevice() {
  const char* folder = std::getenv("ESMARK_SIM_LOCKS");
  if (folder == nullptr) return;
  static std::array<std::once_flag, kDevices> claimed;
  std::call_once(claimed.at(current_index), [&] {
    const std::string path = c10::str(folder, "/", int{current_index});
    const int lock = open(path.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
    TORCH_CHECK(lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0,
                "sim is busy or unavailable");
  });
}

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
    ClaimDevice();
    // The largest allocation when ESMARK_SIM_LACKS lists "memory". It fits any
    // weight of the smallest model, but not a long sequence's activations.
    constexpr size_t kLargestScarceBlock = 4 << 20;
    TORCH_CHECK_WITH(OutOfMemoryError,
                     bytes <= kLargestScarceBlock || !Lacks("memory"),
                     "sim cannot allocate ", bytes, " bytes");
    void* data = c10::alloc_cpu(bytes);
    // Fill new memory with NaN, so that reading it uninitialised is noticed.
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

at::ScalarType Supported(std::optional<at::ScalarType> type) {
  TORCH_CHECK_TYPE(type != at::kDouble || !Lacks("fp64"), "sim has no fp64");
  return c10::dtype_or_default(type);
}

// Empty() and EmptyStrided() need the device guard. Without it, every tensor
// would be allocated on the current device instead of the requested one.
at::Tensor Empty(c10::IntArrayRef shape, std::optional<at::ScalarType> type,
                 std::optional<at::Layout> /*layout*/,
                 std::optional<at::Device> device,
                 std::optional<bool> /*pinned*/,
                 std::optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(
      shape, TheAllocator(), c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
      Supported(type), format);
}

at::Tensor EmptyStrided(c10::IntArrayRef shape, c10::IntArrayRef strides,
                        std::optional<at::ScalarType> type,
                        std::optional<at::Layout> /*layout*/,
                        std::optional<at::Device> device,
                        std::optional<bool> /*pinned*/) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(
      shape, strides, TheAllocator(),
      c10::DispatchKeySet(c10::DispatchKey::PrivateUse1), Supported(type));
}

at::Tensor OnHost(const at::Tensor& tensor) {
  return tensor.is_cpu()
             ? tensor
             : at::from_blob(tensor.data_ptr(), tensor.sizes(),
                             tensor.strides(), tensor.scalar_type());
}

// Copying is the only operator whose tensors may be on different devices.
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

// Checks that all operands of one operator are on the same device.
class SameDevice {
 public:
  explicit SameDevice(std::string name) : name_(std::move(name)) {}

  void Check(const at::Tensor& tensor) {
    // A CPU scalar may be combined with tensors on any device.
    if (!tensor.defined() || (tensor.is_cpu() && tensor.dim() == 0)) return;
    TORCH_CHECK(device_.value_or(tensor.device()) == tensor.device(), name_,
                " expected all tensors on one device, but found ",
                device_.value_or(tensor.device()), " and ", tensor.device());
    device_ = tensor.device();
  }

  // Checks the operand, and returns a CPU view of its memory without copying.
  at::Tensor operator()(const at::Tensor& tensor) {
    Check(tensor);
    return tensor.defined() ? OnHost(tensor) : tensor;
  }
  std::optional<at::Tensor> operator()(
      const std::optional<at::Tensor>& tensor) {
    return tensor ? std::optional((*this)(*tensor)) : std::nullopt;
  }

 private:
  const std::string name_;
  std::optional<c10::Device> device_;
};

at::Tensor Linear(const at::Tensor& x, const at::Tensor& weight,
                  const std::optional<at::Tensor>& bias) {
  SameDevice operand("linear");
  return at::linear(operand(x), operand(weight), operand(bias)).to(x.device());
}

// As on CUDA, a matmul of 16-bit inputs may accumulate into an fp32 tensor.
at::Tensor& AddMatmulOut(const at::Tensor& sums, const at::Tensor& left,
                         const at::Tensor& right, at::ScalarType type,
                         const at::Scalar& beta, const at::Scalar& alpha,
                         at::Tensor& out) {
  SameDevice operand("addmm");
  operand(out).copy_(operand(sums).addmm(operand(left).to(type),
                                         operand(right).to(type), beta, alpha));
  return out;
}

at::Tensor& AddMatmulInPlace(at::Tensor& sums, const at::Tensor& left,
                             const at::Tensor& right, const at::Scalar& beta,
                             const at::Scalar& alpha) {
  return AddMatmulOut(sums, left, right, sums.scalar_type(), beta, alpha, sums);
}

at::Tensor Attention(const at::Tensor& query, const at::Tensor& key,
                     const at::Tensor& value,
                     const std::optional<at::Tensor>& mask, double dropout,
                     bool is_causal, std::optional<double> scale,
                     bool grouped) {
  SameDevice operand("attention");
  return at::scaled_dot_product_attention(operand(query), operand(key),
                                          operand(value), operand(mask),
                                          dropout, is_causal, scale, grouped)
      .to(query.device());
}

// Runs an operator on the CPU. It checks the devices first, because LibTorch's
// fallback would silently accept tensors from different devices.
void RunOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  SameDevice operands(op.schema().name());
  const auto check = [&](const c10::IValue& value) {
    if (value.isTensor()) operands.Check(value.toTensor());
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
  if (Lacks("kernels")) return;
  library.impl("linear", Linear);
  library.impl("scaled_dot_product_attention", Attention);
  if (Lacks("addmm")) return;
  library.impl("addmm_", AddMatmulInPlace);
  library.impl("addmm.dtype_out", AddMatmulOut);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<RunOnCpu>());
}
// NOLINTEND

}  // namespace
}  // namespace esmark::internal
