#include "engine/kernels/named_operators.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace esmark::internal {
namespace {

// The shape of each input, with a letter for each dimension. The same letter
// means the same size in every input. "1" means 1, and "d" must be twice "r".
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

absl::StatusOr<Array> RunNamedOperator(Workspace& workspace,
                                       std::string_view name,
                                       const Arrays& inputs) {
  using enum Operator;
  const std::map<std::string_view, std::pair<Operator, Signature>> operators = {
      {"linear", {kLinear, {{"x", "ti"}, {"weight", "oi"}, {"bias", "o"}}}},
      {"layer-norm",
       {kLayerNorm,
        {{"x", "tw"}, {"weight", "w"}, {"bias", "w"}, {"epsilon", "1"}}}},
      {"gelu", {kGelu, {{"x", "tw"}}}},
      {"rotary", {kRotary, {{"x", "thd"}, {"inv_freq", "r"}}}},
      {"attention",
       {kAttention, {{"query", "thd"}, {"key", "thd"}, {"value", "thd"}}}},
  };
  const auto found = operators.find(name);
  if (found == operators.end())
    return absl::UnimplementedError(absl::StrCat("no operator ", name));
  const auto& [op, signature] = found->second;
  if (!Fits(inputs, signature)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the inputs do not fit the operator ", name));
  }
  return workspace.RunOperator(op, inputs);
}

}  // namespace esmark::internal
