#include "engine/kernels/named_operators.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "engine/kernels/tensor_array.h"

namespace esmark {
namespace {

// The shape of each input. A letter stands for one size throughout, "1" for 1,
// and "d" for twice "r".
using Signature = std::map<std::string, std::string_view>;

bool Fits(const Arrays& inputs, const Signature& signature) {
  std::map<char, int64_t> sizes = {{'1', 1}};
  for (const auto& [name, letters] : signature) {
    const auto input = inputs.find(name);
    if (input == inputs.end() || input->second.values.empty() ||
        input->second.shape.size() != letters.size()) {
      return false;
    }
    for (size_t i = 0; i < letters.size(); ++i) {
      const int64_t size = input->second.shape[i];
      if (sizes.try_emplace(letters[i], size).first->second != size)
        return false;
    }
  }
  return !sizes.contains('r') || sizes['d'] == 2 * sizes['r'];
}

}  // namespace

absl::StatusOr<Array> RunNamedOperator(const Operators& operators,
                                       std::string_view name,
                                       const Arrays& inputs) {
  const std::map<std::string_view, Signature> signatures = {
      {"linear", {{"x", "ti"}, {"weight", "oi"}, {"bias", "o"}}},
      {"layer-norm",
       {{"x", "tw"}, {"weight", "w"}, {"bias", "w"}, {"epsilon", "1"}}},
      {"gelu", {{"x", "tw"}}},
      {"rotary", {{"x", "thd"}, {"inv_freq", "r"}}},
      {"attention", {{"query", "thd"}, {"key", "thd"}, {"value", "thd"}}},
  };
  if (!signatures.contains(name)) {
    return absl::UnimplementedError(absl::StrCat("no operator ", name));
  }
  if (!Fits(inputs, signatures.at(name))) {
    return absl::InvalidArgumentError(
        absl::StrCat("the inputs do not fit the operator ", name));
  }
  const auto in = [&](const std::string& key) {
    return operators.Import(ToTensor(inputs.at(key)));
  };
  const at::Tensor x = in(name == "attention" ? "query" : "x");
  Batch batch;
  batch.Add(std::vector<int32_t>(x.size(0)));

  if (name == "linear") {
    return ToArray(operators.Linear(x, {in("weight"), in("bias")}));
  }
  if (name == "layer-norm") {
    return ToArray(operators.Normalize(
        x, {in("weight"), in("bias"), inputs.at("epsilon").values[0]}));
  }
  if (name == "rotary") {
    return ToArray(operators.Rotate(x, ToTensor(inputs.at("inv_freq")), batch));
  }
  if (name == "gelu") return ToArray(operators.Gelu(x));
  return ToArray(operators.Attend(x, in("key"), in("value"), batch));
}

}  // namespace esmark
