#include "engine/runtime/inputs.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/status.h"

namespace esmark::internal {
namespace {

absl::Status CheckSequence(const TokenIds& ids, int vocabulary,
                           int max_tokens) {
  if (ids.empty() || std::ssize(ids) > max_tokens) {
    return absl::InvalidArgumentError(
        absl::StrCat("it has ", ids.size(), " tokens, not 1 to ", max_tokens));
  }
  const auto [low, high] = std::ranges::minmax(ids);
  if (low < 0 || high >= vocabulary) {
    return absl::InvalidArgumentError(
        absl::StrCat("id ", low < 0 ? low : high,
                     " is not in the vocabulary of ", vocabulary));
  }
  return absl::OkStatus();
}

absl::Status CheckPair(const ModelDescription& model, const TokenIds& ids,
                       const TokenIds& decoder_ids) {
  ABSL_RETURN_IF_ERROR(WithContext(
      "decoder ids",
      CheckSequence(decoder_ids, model.decoder_vocabulary, model.max_tokens)));
  if (model.pooling != ModelDescription::Pooling::kLastEos)
    return absl::OkStatus();
  if (absl::c_linear_search(ids, model.eos_id) &&
      ids.size() == decoder_ids.size())
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(model.architecture, " needs an eos, id ", model.eos_id,
                   ", and as many decoder ids as ids"));
}

}  // namespace

absl::StatusOr<std::vector<TokenIds>> CheckInputs(
    const ModelDescription& model, absl::Span<const TokenIds> sequences,
    absl::Span<const TokenIds> given) {
  const bool decodes = model.decoder_vocabulary > 0;
  if (!decodes && !given.empty())
    return absl::InvalidArgumentError(
        model.architecture + " has no decoder, and takes no decoder ids");
  if (decodes && given.size() != sequences.size() &&
      !(given.empty() && model.decoder_start_id)) {
    return absl::InvalidArgumentError(model.architecture +
                                      " needs decoder ids for each sequence");
  }
  std::vector<TokenIds> decoder_ids(given.begin(), given.end());
  for (size_t i = 0; i < sequences.size(); ++i) {
    const TokenIds& ids = sequences[i];
    const std::string context = absl::StrCat("sequence ", i);
    ABSL_RETURN_IF_ERROR(WithContext(
        context, CheckSequence(ids, model.shape.vocabulary, model.max_tokens)));
    if (given.empty() && model.decoder_start_id) {
      TokenIds& shifted = decoder_ids.emplace_back(1, *model.decoder_start_id);
      shifted.insert(shifted.end(), ids.begin(), ids.end() - 1);
    }
    if (decodes) {
      ABSL_RETURN_IF_ERROR(
          WithContext(context, CheckPair(model, ids, decoder_ids[i])));
    }
  }
  return decoder_ids;
}

absl::Status CheckTokensAt(const ModelDescription& model,
                           absl::Span<const TokenIds> sequences,
                           absl::Span<const int> tokens) {
  if (model.decoder_vocabulary > 0 ||
      model.pooling != ModelDescription::Pooling::kNone)
    return absl::InvalidArgumentError(
        model.architecture + " has no logits for the tokens of its input");
  const auto has = [](const TokenIds& ids, int token) {
    return token >= 0 && token < std::ssize(ids);
  };
  if (!std::ranges::equal(sequences, tokens, has))
    return absl::InvalidArgumentError(
        "each sequence needs one token, which it has");
  return CheckInputs(model, sequences, {}).status();
}

}  // namespace esmark::internal
