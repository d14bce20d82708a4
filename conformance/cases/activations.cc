#include "conformance/cases/activations.h"

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "conformance/faults/backend_editor.h"
#include "engine/engine.h"
#include "engine/kernels/named_operators.h"
#include "engine/kernels/reference/backend.h"
#include "engine/kernels/tensor_array.h"
#include "hw/topology.h"

namespace esmark {
namespace {

using Recording = std::map<std::string, Arrays>;

// Keeps the inputs of each operator's last call.
class Recorder final : public ReferenceOperators {
 public:
  explicit Recorder(Recording& calls)
      : ReferenceOperators(at::kFloat), calls_(calls) {}

  at::Tensor Linear(const at::Tensor& x,
                    const LinearSpec& linear) const override {
    calls_["linear"] = {{"x", ToArray(x)},
                        {"weight", ToArray(linear.weight)},
                        {"bias", ToArray(linear.bias)}};
    return ReferenceOperators::Linear(x, linear);
  }

  at::Tensor Normalize(const at::Tensor& x,
                       const NormSpec& norm) const override {
    Array epsilon({1});
    epsilon.values[0] = static_cast<float>(norm.epsilon);
    calls_["layer-norm"] = {{"x", ToArray(x)},
                            {"weight", ToArray(norm.weight)},
                            {"bias", ToArray(norm.bias)},
                            {"epsilon", epsilon}};
    return ReferenceOperators::Normalize(x, norm);
  }

  at::Tensor Gelu(const at::Tensor& x) const override {
    calls_["gelu"] = {{"x", ToArray(x)}};
    return ReferenceOperators::Gelu(x);
  }

  at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                    const Batch& batch) const override {
    calls_["rotary"] = {{"x", ToArray(x)}, {"inv_freq", ToArray(inv_freq)}};
    return ReferenceOperators::Rotate(x, inv_freq, batch);
  }

  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value,
                    const Batch& batch) const override {
    calls_["attention"] = {{"query", ToArray(query)},
                           {"key", ToArray(key)},
                           {"value", ToArray(value)}};
    return ReferenceOperators::Attend(query, key, value, batch);
  }

 private:
  Recording& calls_;
};

}  // namespace

absl::StatusOr<OperatorSample> SampleOperator(
    const std::filesystem::path& model, const TokenIds& ids,
    const std::string& name, Precision precision,
    absl::FunctionRef<void(Arrays&)> edit) {
  Recording calls;
  // The embedding, attention and feed-forward blocks.
  const auto first_layer = [kept = 0](BlockSpec& /*spec*/) mutable {
    return ++kept <= 3;
  };
  ABSL_ASSIGN_OR_RETURN(
      Engine engine,
      Engine::LoadOnto(
          EditBlocks(NewReferenceBackend(std::make_unique<Recorder>(calls),
                                         ThreadBudget()),
                     first_layer),
          model));
  ABSL_RETURN_IF_ERROR(engine.Run({ids}, {}).status());

  OperatorSample sample = {.inputs = std::move(calls.at(name))};
  edit(sample.inputs);
  const at::ScalarType narrow =
      precision == Precision::kFp16 ? at::kHalf : at::kBFloat16;
  for (auto& [input, array] : sample.inputs) {
    if (precision > Precision::kFp32 && input != "inv_freq" &&
        input != "epsilon") {
      array = ToArray(ToTensor(array).to(narrow));
    }
  }
  ABSL_ASSIGN_OR_RETURN(
      sample.output,
      RunNamedOperator(ReferenceOperators(at::kDouble), name, sample.inputs));
  return sample;
}

}  // namespace esmark
