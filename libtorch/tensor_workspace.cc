#include "libtorch/tensor_workspace.h"

#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ATen/Parallel.h"
#include "ATen/ops/tensor.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "c10/core/InferenceMode.h"
#include "c10/util/Exception.h"

namespace esmark::internal {
namespace {

class TensorStream final : public ExportedStream {
 public:
  explicit TensorStream(DeviceStream parts) : parts_(std::move(parts)) {}

  const DeviceStream& parts() const { return parts_; }

  Array ToArray() const override {
    return esmark::internal::ToArray(parts_.Sum());
  }

  void KeepRows(absl::Span<const int> rows) override {
    const at::Tensor indices =
        at::tensor(at::ArrayRef(rows.data(), rows.size()));
    parts_.rows = parts_.rows.index_select(0, indices.to(parts_.rows.device()));
  }

 private:
  DeviceStream parts_;
};

}  // namespace

absl::Status GuardLibTorch(absl::FunctionRef<absl::Status()> work) {
  try {
    const c10::InferenceMode no_gradients;
    return work();
  } catch (const c10::OutOfMemoryError& error) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of memory: ", error.what_without_backtrace()));
  } catch (const c10::Error& error) {
    return absl::InternalError(error.what_without_backtrace());
  }
}

TensorWorkspace::TensorWorkspace(const ReferenceOperators& operators,
                                 int threads)
    : ops_(operators), threads_(threads) {
  UseOwnThreadCount();
}

void TensorWorkspace::Begin(const Batch& batch) {
  UseOwnThreadCount();
  batch_ = &batch;
  stream_.pending_bias.reset();
  contact_weights_ = {};
  contact_sums_.reset();
}

std::unique_ptr<ExportedStream> TensorWorkspace::ExportStream() {
  return std::make_unique<TensorStream>(stream_);
}

void TensorWorkspace::ImportStream(const ExportedStream& exported) {
  stream_ = Receive(exported);
}

void TensorWorkspace::SumContactsInNextAttention(
    absl::Span<const float> weights) {
  contact_weights_ = weights;
}

Array TensorWorkspace::TakeContactSum(int sequence) {
  return contact_sums_->Take(sequence);
}

Array TensorWorkspace::RunOperator(Operator op, const Arrays& inputs) {
  UseOwnThreadCount();
  const auto in = [&](const std::string& name) {
    return ops_.Import(ViewOf(inputs.at(name)));
  };
  const at::Tensor x = in(op == Operator::kAttention ? "query" : "x");
  Batch batch;
  batch.Add(std::vector<int32_t>(x.size(0)));
  switch (op) {
    case Operator::kLinear:
      return ToArray(ops_.Linear(x, {in("weight"), in("bias")}));
    case Operator::kLayerNorm:
      return ToArray(ops_.Normalize(
          x, {in("weight"), in("bias"), inputs.at("epsilon").values[0]}));
    case Operator::kGelu:
      return ToArray(ops_.Gelu(x));
    case Operator::kRotary:
      return ToArray(ops_.Rotate(x, ViewOf(inputs.at("inv_freq")), batch));
    case Operator::kAttention:
      break;
  }
  return ToArray(ops_.Attend(x, in("key"), in("value"), batch));
}

void TensorWorkspace::Run(const DeviceNorm& norm) {
  stream() = ops_.Normalize(stream(), norm);
}

void TensorWorkspace::Run(const DeviceHead& head) {
  const at::Tensor inner = ops_.Gelu(ops_.Linear(stream(), head.dense));
  logits_ = ops_.Linear(ops_.Normalize(inner, head.norm), head.decoder);
}

void TensorWorkspace::Run(const DeviceProjection& projection) {
  at::Tensor x = stream().mul(projection.scale);
  if (projection.pooler) x = ops_.Linear(x, *projection.pooler).tanh();
  logits_ = ops_.Linear(x, projection.output);
}

at::Tensor& TensorWorkspace::stream() {
  if (stream_.pending_bias.defined())
    stream_.rows.add_(std::exchange(stream_.pending_bias, {}));
  return stream_.rows;
}

DeviceStream TensorWorkspace::Receive(const ExportedStream& stream) const {
  const auto* own = dynamic_cast<const TensorStream*>(&stream);
  if (own == nullptr) return {ImportForStream(ViewOf(stream.ToArray()))};
  const auto& [rows, bias] = own->parts();
  return {ImportForStream(rows), bias.defined() ? ImportForStream(bias) : bias};
}

void TensorWorkspace::AddContacts(const at::Tensor& query,
                                  const at::Tensor& key) {
  if (contact_sums_ == nullptr)
    contact_sums_ =
        std::make_unique<DeviceContactSums>(*batch_, query.device());
  const absl::Span<const float> weights = std::exchange(contact_weights_, {});
  contact_sums_->AddLayer(
      query, key, ViewOf(weights, std::ssize(weights)).to(query.device()));
}

// Sets LibTorch's thread count again, because any other user of LibTorch on
// this thread may have changed it.
void TensorWorkspace::UseOwnThreadCount() const {
  if (at::get_num_threads() != threads_) at::set_num_threads(threads_);
}

}  // namespace esmark::internal
