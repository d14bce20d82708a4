#include "engine/jobs/embed_job.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "base/text/json.h"

namespace esmark::internal::jobs {
namespace {

absl::StatusOr<std::vector<int>> ParseLayers(std::string_view text, int last) {
  std::vector<int> layers;
  for (const std::string_view item :
       absl::StrSplit(text, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    std::string range = absl::AsciiStrToLower(item);
    if (range == "all") range = absl::StrCat("0-", last);
    const std::pair<std::string_view, std::string_view> ends =
        absl::StrSplit(range, absl::MaxSplits('-', 1));
    int low = -1;
    int high = 0;
    if (range == "last" || absl::SimpleAtoi(range, &low)) {
      layers.push_back(low);
    } else if (absl::SimpleAtoi(ends.first, &low) &&
               absl::SimpleAtoi(ends.second, &high) && low <= high &&
               high <= last) {
      while (low <= high) layers.push_back(low++);
    } else {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s is not a layer, a range within 0-%d, last or all", item, last));
    }
  }
  return layers;
}

// Returns a name for each column of the logits. A column that corresponds to no
// ESM-2 token is named by its index, as in "<33>".
std::vector<std::string> ColumnsOfLogits(const ModelDescription& model) {
  std::vector<std::string> columns(kVocabulary.begin(), kVocabulary.end());
  if (model.tokenizer != ModelDescription::Tokenizer::kEsm)
    columns[kMaskId - 1] = absl::StrCat("<", kMaskId - 1, ">");
  while (std::ssize(columns) < model.shape.vocabulary)
    columns.push_back(absl::StrCat("<", columns.size(), ">"));
  return columns;
}

absl::StatusOr<Task> PlanEmbedding(const EmbedJob& job, Engine& engine) {
  EmbedOptions options = {.pool = job.pool, .logits = !job.logits.empty()};
  if (job.long_policy == LongPolicy::kWindow)
    options.long_proteins = EmbedOptions::Long::kWindow;
  ABSL_ASSIGN_OR_RETURN(
      options.layers,
      WithContext("--layers", ParseLayers(job.layers, engine.shape().layers)));
  ABSL_ASSIGN_OR_RETURN(options, ResolveOptions(options, engine.description()));
  return Task{
      .settings = {{"pool",
                    std::string(kPoolNames[static_cast<int>(job.pool)])},
                   {"layers", absl::StrJoin(options.layers, ",")}},
      .file_metadata =
          {{1, {{"columns", DumpJson(ColumnsOfLogits(engine.description()))}}}},
      .shape =
          [options, model = engine.shape()](size_t file, int residues) {
            return file == 0 ? EmbeddingShape(options, model, residues)
                             : std::vector<int64_t>{residues, model.vocabulary};
          },
      .compute = [options, &engine](absl::Span<const TokenIds> proteins)
          -> absl::StatusOr<std::vector<std::vector<Array>>> {
        ABSL_ASSIGN_OR_RETURN(std::vector<Embedding> embeddings,
                              EmbedIds(engine, proteins, options));
        std::vector<std::vector<Array>> results;
        for (Embedding& embedding : embeddings) {
          results.emplace_back().push_back(std::move(embedding.vectors));
          if (options.logits)
            results.back().push_back(std::move(embedding.logits));
        }
        return results;
      },
  };
}

}  // namespace

absl::StatusOr<std::string> RunEmbedJob(const EmbedJob& job) {
  std::vector<OutputFile> files = {{.path = job.out, .content = "embeddings"}};
  if (!job.logits.empty())
    files.push_back({.path = job.logits, .content = "logits"});
  for (OutputFile& file : files) {
    ABSL_ASSIGN_OR_RETURN(file.format, FormatOfTensorFile(file.path));
  }
  return RunResumably(
      job, files, [&](Engine& engine) { return PlanEmbedding(job, engine); });
}

}  // namespace esmark::internal::jobs
