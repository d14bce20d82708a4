#include "engine/embed.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "engine/proteins/protein_model.h"
#include "engine/proteins/windows.h"
#include "engine/runtime/batching.h"

namespace esmark {
namespace {

using Long = EmbedOptions::Long;
using Pool = EmbedOptions::Pool;

// One protein's outputs before pooling. Each array has a row for cls, and then
// one for each residue.
struct Rows {
  std::vector<Array> layers;
  Array logits;
};

void AddScaled(absl::Span<const float> row, double factor,
               absl::Span<float> sum) {
  for (size_t i = 0; i < row.size(); ++i)
    sum[i] += static_cast<float>(factor * row[i]);
}

Array Pooled(const Array& rows, Pool pool) {
  if (pool == Pool::kCls) return rows.Rows(0, 1);
  if (pool == Pool::kNone) return rows.Rows(1, rows.rows() - 1);
  Array pooled = rows.Rows(1, 1);
  for (int64_t column = 0; column < rows.columns(); ++column) {
    double sum = 0;
    float& most = pooled.values[column];
    for (int64_t row = 1; row < rows.rows(); ++row) {
      sum += rows.row(row)[column];
      most = std::max(most, rows.row(row)[column]);
    }
    // A maximum alone would hide a NaN.
    if (pool == Pool::kMean || std::isnan(sum))
      most = static_cast<float>(sum / static_cast<double>(rows.rows() - 1));
  }
  return pooled;
}

class Embedder {
 public:
  Embedder(const Engine& engine, EmbedOptions options)
      : engine_(engine),
        options_(std::move(options)),
        window_(internal::WindowResidues(engine.description())),
        source_(options_.layers == std::vector{engine.shape().layers}
                    ? Output::kHidden
                    : Output::kLayers) {}

  absl::StatusOr<std::vector<Embedding>> Run(
      absl::Span<const TokenIds> proteins) {
    std::vector<Embedding> embeddings(proteins.size());
    std::vector<TokenIds> whole;
    std::vector<Embedding*> targets;
    for (size_t i = 0; i < proteins.size(); ++i) {
      const int residues = internal::ResidueCount(proteins[i]);
      if (residues < 1)
        return absl::InvalidArgumentError("a protein has no residue");
      if (residues > window_ && options_.long_proteins == Long::kWindow) {
        ABSL_ASSIGN_OR_RETURN(const Rows rows, Blend(proteins[i]));
        embeddings[i] = Finish(rows);
        continue;
      }
      whole.push_back(internal::Excerpt(proteins[i], 0,
                                        options_.long_proteins == Long::kWhole
                                            ? residues
                                            : std::min(residues, window_)));
      targets.push_back(&embeddings[i]);
    }
    // Running one batch at a time means that only pooled vectors accumulate in
    // memory.
    size_t first = 0;
    for (const size_t count : internal::CutIntoBatches(whole, BatchTokens())) {
      ABSL_RETURN_IF_ERROR(
          RunWhole(absl::MakeSpan(whole).subspan(first, count),
                   absl::MakeSpan(targets).subspan(first, count)));
      first += count;
    }
    return embeddings;
  }

 private:
  // Returns the batch size in tokens. Unless only the last layer is requested,
  // the engine returns every layer, so the batch shrinks to bound memory.
  int BatchTokens() const {
    constexpr int64_t kMaxFloats = 128 << 20;
    if (source_ == Output::kHidden) return engine_.batch_tokens();
    const ModelShape& shape = engine_.shape();
    return std::clamp<int64_t>(kMaxFloats / (shape.layers + 1) / shape.width, 1,
                               engine_.batch_tokens());
  }

  std::vector<Output> Wanted(Output vectors) const {
    if (options_.logits) return {vectors, Output::kLogits};
    return {vectors};
  }

  absl::Status RunWhole(absl::Span<const TokenIds> proteins,
                        absl::Span<Embedding* const> targets) {
    // If the engine computes the mean, an accelerator copies back only one row
    // for each protein.
    const bool means =
        options_.pool == Pool::kMean && source_ == Output::kHidden;
    ABSL_ASSIGN_OR_RETURN(
        std::vector<Outputs> outputs,
        engine_.Run(proteins, Wanted(means ? Output::kMean : source_)));
    for (size_t i = 0; i < proteins.size(); ++i) {
      if (!means) {
        *targets[i] = Finish(Select(outputs[i], std::ssize(proteins[i])));
        continue;
      }
      targets[i]->vectors = std::move(outputs[i].at(Output::kMean));
      if (options_.logits)
        targets[i]->logits = outputs[i]
                                 .at(Output::kLogits)
                                 .Rows(1, internal::ResidueCount(proteins[i]));
    }
    return absl::OkStatus();
  }

  Rows Select(const Outputs& outputs, int64_t tokens) const {
    Rows rows;
    for (const int layer : options_.layers) {
      rows.layers.push_back(outputs.at(source_).Rows(
          source_ == Output::kLayers ? layer * tokens : 0, tokens - 1));
    }
    if (options_.logits)
      rows.logits = outputs.at(Output::kLogits).Rows(0, tokens - 1);
    return rows;
  }

  // Runs overlapping windows of `protein`, each with its own cls and eos, and
  // returns the weighted mean of their rows. The cls rows have equal weights.
  absl::StatusOr<Rows> Blend(const TokenIds& protein) {
    const int residues = internal::ResidueCount(protein);
    const std::vector<int> starts =
        internal::OverlappingWindows(residues, window_);
    const auto row_of = [](int start, int token) {
      return token == 0 ? 0 : start + token;
    };
    std::vector<double> totals(residues + 1);
    for (const int start : starts) {
      for (int token = 0; token <= window_; ++token)
        totals[row_of(start, token)] +=
            internal::WindowWeight(token, window_ + 2);
    }
    Rows sums = {std::vector(options_.layers.size(),
                             Array({residues + 1, engine_.shape().width}))};
    if (options_.logits)
      sums.logits = Array({residues + 1, engine_.shape().vocabulary});
    for (const int start : starts) {
      ABSL_ASSIGN_OR_RETURN(
          const std::vector<Outputs> outputs,
          engine_.Run({internal::Excerpt(protein, start, window_)},
                      Wanted(source_)));
      const Rows rows = Select(outputs.front(), window_ + 2);
      for (int token = 0; token <= window_; ++token) {
        const int row = row_of(start, token);
        const double share =
            internal::WindowWeight(token, window_ + 2) / totals[row];
        for (size_t i = 0; i < rows.layers.size(); ++i)
          AddScaled(rows.layers[i].row(token), share, sums.layers[i].row(row));
        if (options_.logits)
          AddScaled(rows.logits.row(token), share, sums.logits.row(row));
      }
    }
    return sums;
  }

  Embedding Finish(const Rows& rows) const {
    Embedding embedding;
    for (const Array& layer : rows.layers)
      embedding.vectors.Append(Pooled(layer, options_.pool));
    embedding.vectors.shape =
        EmbeddingShape(options_, engine_.shape(),
                       static_cast<int>(rows.layers.front().rows()) - 1);
    if (options_.logits) embedding.logits = Pooled(rows.logits, Pool::kNone);
    return embedding;
  }

  const Engine& engine_;
  const EmbedOptions options_;
  const int window_;  // In residues.
  const Output source_;
};

}  // namespace

absl::StatusOr<Embedding> Embed(const Engine& engine, std::string_view protein,
                                const EmbedOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const TokenIds ids, internal::ReadProtein(protein));
  ABSL_ASSIGN_OR_RETURN(std::vector<Embedding> embeddings,
                        EmbedIds(engine, {ids}, options));
  return std::move(embeddings.front());
}

absl::StatusOr<std::vector<Embedding>> EmbedAll(
    const Engine& engine, absl::Span<const std::string> proteins,
    const EmbedOptions& options) {
  std::vector<TokenIds> ids(proteins.size());
  for (size_t i = 0; i < proteins.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(
        ids[i], internal::WithContext(absl::StrCat("protein ", i),
                                      internal::ReadProtein(proteins[i])));
  }
  return EmbedIds(engine, ids, options);
}

absl::StatusOr<std::vector<Embedding>> EmbedIds(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const EmbedOptions& options) {
  ABSL_ASSIGN_OR_RETURN(EmbedOptions resolved,
                        ResolveOptions(options, engine.description()));
  return Embedder(engine, std::move(resolved)).Run(proteins);
}

absl::StatusOr<EmbedOptions> ResolveOptions(EmbedOptions options,
                                            const ModelDescription& model) {
  ABSL_RETURN_IF_ERROR(options.logits ? internal::CheckPredictsResidues(model)
                                      : internal::CheckReadsProteins(model));
  if (options.layers.empty())
    return absl::InvalidArgumentError("no layer is asked for");
  const int last = model.shape.layers;
  for (int& layer : options.layers) {
    if (layer < -last - 1 || layer > last) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "there is no layer %d: this model has 0 to %d, and -1 is the last",
          layer, last));
    }
    if (layer < 0) layer += last + 1;
  }
  return options;
}

std::vector<int64_t> EmbeddingShape(const EmbedOptions& options,
                                    const ModelShape& model, int residues) {
  std::vector<int64_t> shape;
  if (options.layers.size() > 1) shape.push_back(std::ssize(options.layers));
  if (options.pool == Pool::kNone) shape.push_back(residues);
  shape.push_back(model.width);
  return shape;
}

}  // namespace esmark
