// Faults in the serving code around the model, rather than in its arithmetic.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/faults/fault.h"

namespace esmark::internal::conformance {
namespace {

// Passes each sequence's correct outputs through `Damage`, which may keep
// state.
template <typename Damage>
class Damaging final : public RequestHandler {
 public:
  using RequestHandler::RequestHandler;

  absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences,
      absl::Span<const Output> wanted) override {
    std::vector<Output> more(wanted.begin(), wanted.end());
    more.insert(more.end(), {Output::kHidden, Output::kLogits, Output::kMean});
    ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                          RequestHandler::Run(sequences, more));
    for (size_t i = 0; i < outputs.size(); ++i)
      damage_(sequences[i], i, outputs[i]);
    return outputs;
  }

 private:
  Damage damage_;
};

// Answers from a cache that is keyed on the length and the first residues. That
// key is enough to distinguish all of the suite's fixed inputs.
struct AnswerFromCache {
  void operator()(const TokenIds& ids, size_t /*place*/, Outputs& outputs) {
    if (std::ranges::count(ids, kMaskId) > 0) return;
    TokenIds key(ids.begin(),
                 ids.begin() + std::min<int64_t>(std::ssize(ids), 9));
    key.push_back(static_cast<int32_t>(ids.size()));
    for (auto& [output, array] : outputs)
      array = cache[key].try_emplace(output, array).first->second;
  }

  std::map<TokenIds, Outputs> cache;
};

struct RepeatOneToken {
  void operator()(const TokenIds& ids, size_t /*place*/,
                  Outputs& outputs) const {
    if (ids.size() <= 512) return;
    Array& hidden = outputs.at(Output::kHidden);
    std::ranges::copy(hidden.row(511), hidden.row(512).begin());
  }
};

// Replaces the mean with that of the tokens from `first` up to `end`.
void AverageTokens(int64_t first, int64_t end, Outputs& outputs) {
  const Array rows = outputs.at(Output::kHidden).Rows(first, end - first);
  std::vector<float>& mean = outputs.at(Output::kMean).values;
  std::ranges::fill(mean, 0);
  for (size_t i = 0; i < rows.values.size(); ++i)
    mean[i % mean.size()] += rows.values[i] / static_cast<float>(rows.rows());
}

struct ZeroOneToken {
  void operator()(const TokenIds& ids, size_t /*place*/,
                  Outputs& outputs) const {
    if (ids.size() <= 1024) return;
    std::ranges::fill(outputs.at(Output::kHidden).row(1024), 0);
  }
};

struct AverageTheEndsToo {
  void operator()(const TokenIds& ids, size_t /*place*/,
                  Outputs& outputs) const {
    AverageTokens(0, std::ssize(ids), outputs);
  }
};

struct AverageClsToo {
  void operator()(const TokenIds& ids, size_t /*place*/,
                  Outputs& outputs) const {
    AverageTokens(0, std::ssize(ids) - 1, outputs);
  }
};

struct AverageOnly512 {
  void operator()(const TokenIds& ids, size_t /*place*/,
                  Outputs& outputs) const {
    if (ids.size() > 514) AverageTokens(1, 513, outputs);
  }
};

template <int kPercent, Output... kOutputs>
struct Scale {
  void operator()(const TokenIds& /*ids*/, size_t /*place*/,
                  Outputs& outputs) const {
    for (const Output output : {kOutputs...}) {
      for (float& value : outputs.at(output).values) value *= kPercent / 100.0F;
    }
  }
};

// Adds new noise to the hidden state on each call. The mean is recomputed from
// the noisy state, so that the two stay consistent.
struct AddFreshNoise {
  void operator()(const TokenIds& ids, size_t /*place*/, Outputs& outputs) {
    std::normal_distribution<float> factor(1, 0.02F);
    for (float& value : outputs.at(Output::kHidden).values)
      value *= factor(random);
    AverageTokens(1, std::ssize(ids) - 1, outputs);
  }
  std::mt19937 random;
};

// Blends a tenth of the previous request's first token into this request's.
struct LeakLastRequest {
  void operator()(const TokenIds& /*ids*/, size_t place, Outputs& outputs) {
    if (place > 0) return;
    const absl::Span<float> row = outputs.at(Output::kHidden).row(0);
    const std::vector<float> last =
        std::exchange(left, {row.begin(), row.end()});
    for (size_t i = 0; i < last.size(); ++i) row[i] += (last[i] - row[i]) / 10;
  }

  std::vector<float> left;
};

class TokenizingByCharacter final : public RequestHandler {
 public:
  using RequestHandler::RequestHandler;

  TokenIds Tokenize(std::string_view text) override {
    TokenIds ids = {kClsId};
    for (size_t i = 0; i < text.size(); ++i) {
      const TokenIds one = esmark::Tokenize(text.substr(i, 1));
      ids.insert(ids.end(), one.begin() + 1, one.end() - 1);
    }
    ids.push_back(kEosId);
    return ids;
  }
};

template <typename Kind>
std::unique_ptr<RequestHandler> Make(Engine engine) {
  return std::make_unique<Kind>(std::move(engine));
}

}  // namespace

std::vector<Fault> ServingFaults() {
  return {
      {{.name = "cached-answers",
        .caught_by = "fresh/{model}/mutants",
        .cause = "answers come from a cache"},
       Make<Damaging<AnswerFromCache>>},
      {{.name = "one-wrong-token",
        .caught_by = "length/{model}/2100",
        .cause = "one token at a block's edge gets its neighbour's output"},
       Make<Damaging<RepeatOneToken>>},
      {{.name = "one-zero-token",
        .caught_by = "length/{model}/1023",
        .cause = "the hidden state of token 1,024 is never written"},
       Make<Damaging<ZeroOneToken>>},
      {{.name = "mean-with-ends",
        .caught_by = "parity/{model}/mean",
        .cause = "the mean includes cls and eos"},
       Make<Damaging<AverageTheEndsToo>>},
      {{.name = "mean-with-cls",
        .caught_by = "consistency/{model}/mean",
        .cause = "the mean includes cls"},
       Make<Damaging<AverageClsToo>>},
      {{.name = "truncated-mean",
        .caught_by = "length/{model}/1022",
        .cause = "the mean is of the first 512 residues"},
       Make<Damaging<AverageOnly512>>},
      {{.name = "large-embeddings",
        .caught_by = "parity/{model}/gain",
        .cause = "every embedding is 8% too large"},
       Make<Damaging<Scale<108, Output::kHidden, Output::kMean>>>},
      {{.name = "small-embeddings",
        .caught_by = "parity/{model}/gain",
        .cause = "every embedding is 8% too small"},
       Make<Damaging<Scale<92, Output::kHidden, Output::kMean>>>},
      {{.name = "large-logits",
        .caught_by = "consistency/{model}/logits",
        .cause = "every logit is 4% too large"},
       Make<Damaging<Scale<104, Output::kLogits>>>},
      {{.name = "fresh-noise",
        .caught_by = "invariance/{model}/repetition",
        .cause = "each call adds new noise of 2% to the hidden state"},
       Make<Damaging<AddFreshNoise>>},
      {{.name = "stale-workspace",
        .caught_by = "invariance/{model}/repetition",
        .cause = "a buffer is not cleared between requests"},
       Make<Damaging<LeakLastRequest>>},
      {{.name = "tokens-by-character",
        .caught_by = "tokenizer/rules",
        .cause =
            "text is tokenized a character at a time, so <mask> falls apart"},
       Make<TokenizingByCharacter>},
  };
}

}  // namespace esmark::internal::conformance
