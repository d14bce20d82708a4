// Faults around the model rather than in it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/faults/fault.h"

namespace esmark {
namespace {

// Passes each sequence's sound outputs through `Damage`, which may keep state.
template <typename Damage>
class Damaging final : public Servant {
 public:
  using Servant::Servant;

  absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences,
      absl::Span<const Output> wanted) override {
    std::vector<Output> more(wanted.begin(), wanted.end());
    more.insert(more.end(), {Output::kHidden, Output::kLogits, Output::kMean});
    ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                          Servant::Run(sequences, more));
    for (size_t i = 0; i < outputs.size(); ++i)
      damage_(sequences[i], i, outputs[i]);
    return outputs;
  }

 private:
  Damage damage_;
};

// Keys on the length and the first residues, which suits every fixed input.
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

struct AverageTheEndsToo {
  void operator()(const TokenIds& /*ids*/, size_t /*place*/,
                  Outputs& outputs) const {
    const Array& hidden = outputs.at(Output::kHidden);
    std::vector<float>& mean = outputs.at(Output::kMean).values;
    std::ranges::fill(mean, 0);
    for (size_t i = 0; i < hidden.values.size(); ++i) {
      mean[i % mean.size()] +=
          hidden.values[i] / static_cast<float>(hidden.rows());
    }
  }
};

// The first token of a request keeps a tenth of what the last request left.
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

class TokenizingByCharacter final : public Servant {
 public:
  using Servant::Servant;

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
std::unique_ptr<Servant> Make(Engine engine) {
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
      {{.name = "mean-with-ends",
        .caught_by = "parity/{model}/mean",
        .cause = "the mean includes cls and eos"},
       Make<Damaging<AverageTheEndsToo>>},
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

}  // namespace esmark
