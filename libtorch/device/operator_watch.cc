#include "libtorch/device/operator_watch.h"

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "ATen/core/Tensor.h"
#include "ATen/core/ivalue.h"
#include "ATen/record_function.h"
#include "absl/algorithm/container.h"
#include "absl/strings/match.h"

namespace esmark::internal {
namespace {

// LibTorch takes only plain functions as callbacks.
thread_local OperatorWatch* current_watch = nullptr;

bool OnlyMovesData(std::string_view name) {
  constexpr auto kMovers = std::to_array<std::string_view>(
      {"aten::to", "aten::_to_copy", "aten::_to_cpu", "aten::copy_",
       "aten::_copy_from", "aten::item", "aten::_local_scalar_dense"});
  return absl::c_linear_search(kMovers, name);
}

bool CopiesToHost(const at::RecordFunction& call) {
  const c10::ArrayRef<const c10::IValue> inputs = call.inputs();
  const auto on_host = [&](size_t i) { return inputs[i].toTensor().is_cpu(); };
  const std::string_view name = call.name();
  if (name == "aten::_local_scalar_dense") return !on_host(0);
  return name == "aten::copy_" && on_host(0) && !on_host(1);
}

const char* PartOfModel(std::string_view outermost) {
  if (outermost == "aten::linear" || outermost.starts_with("aten::addmm"))
    return "linear";
  return absl::StrContains(outermost, "attention") ? "attention" : "other";
}

}  // namespace

OperatorWatch::OperatorWatch() {
  current_watch = this;
  const auto enter = [](const at::RecordFunction& call) {
    current_watch->Enter(call.name(), CopiesToHost(call));
    return std::unique_ptr<at::ObserverContext>();
  };
  const auto leave = [](const at::RecordFunction&, at::ObserverContext*) {
    current_watch->stack_.pop_back();
  };
  handle_ = at::addThreadLocalCallback(
      at::RecordFunctionCallback(enter, leave).needsInputs(true));
}

OperatorWatch::~OperatorWatch() { at::removeCallback(handle_); }

void OperatorWatch::Enter(std::string name, bool copies_to_host) {
  if (stack_.empty()) ++calls_[name];
  stack_.push_back(std::move(name));
  if (!copies_to_host) return;
  const auto computing =
      std::find_if_not(stack_.rbegin(), stack_.rend(), OnlyMovesData);
  if (computing == stack_.rend()) {
    ++reads_;
  } else {
    fallbacks_[PartOfModel(stack_.front())].insert(*computing);
  }
}

}  // namespace esmark::internal
