#include "engine/jobs/contacts_job.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "base/text/csv.h"
#include "engine/proteins/protein_model.h"

namespace esmark::internal::jobs {
namespace {

constexpr float kLeastDrawn = 0.05f;
constexpr int kMostDrawnPerResidue = 20;

float ProbabilityAt(std::string_view bytes, int residues, int i, int j) {
  float probability = 0;
  std::memcpy(&probability,
              &bytes[(size_t{1} * i * residues + j) * sizeof(float)],
              sizeof(float));
  return probability;
}

ContactPicture::Map MapOf(std::string_view id, const TokenIds& protein,
                          int residues, std::string_view bytes) {
  ContactPicture::Map map = {std::string(id),
                             LettersOf(protein).substr(0, residues)};
  for (int i = 0; i < residues; ++i) {
    for (int j = i + 1; j < residues; ++j) {
      const float probability = ProbabilityAt(bytes, residues, i, j);
      if (probability >= kLeastDrawn) map.pairs.push_back({i, j, probability});
    }
  }
  std::ranges::stable_sort(map.pairs, std::greater(),
                           &ContactPicture::Pair::probability);
  map.pairs.resize(
      std::min<size_t>(map.pairs.size(), kMostDrawnPerResidue * residues));
  map.pairs.shrink_to_fit();
  return map;
}

TensorFormat PageFormat(
    absl::FunctionRef<std::string(const ContactPicture&)> draw) {
  return {
      .check =
          [](const TensorSet& set) {
            if (set.size <= kMaxMapsOnPage) return absl::OkStatus();
            return absl::InvalidArgumentError(
                absl::StrFormat("a page holds %d maps, not %d; write a "
                                ".safetensors or .h5 file",
                                kMaxMapsOnPage, set.size));
          },
      .write = [draw](const TensorSet& set, WorkFile& file) -> absl::Status {
        ContactPicture picture = {set.metadata.at("model")};
        for (const size_t i : InputOrder(set)) {
          ABSL_ASSIGN_OR_RETURN(const std::string bytes, set.bytes(i));
          ABSL_ASSIGN_OR_RETURN(const TokenIds protein, set.protein(i));
          picture.maps.push_back(MapOf(set.id(i), protein,
                                       static_cast<int>(set.shape(i).front()),
                                       bytes));
        }
        return file.Append(draw(picture));
      },
  };
}

absl::Status WritePairs(const TensorSet& set, size_t index,
                        std::string_view separator, WorkFile& file) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, set.bytes(index));
  ABSL_ASSIGN_OR_RETURN(const TokenIds protein, set.protein(index));
  const auto residues = static_cast<int>(set.shape(index).front());
  const std::string id = CsvName(set.id(index));
  for (int i = 0; i < residues; ++i) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    std::string lines;
    for (int j = i + 1; j < residues; ++j) {
      absl::StrAppend(
          &lines,
          absl::StrJoin(std::tuple(std::string_view(id), i + 1,
                                   kVocabulary[protein[i + 1]], j + 1,
                                   kVocabulary[protein[j + 1]],
                                   ProbabilityAt(bytes, residues, i, j)),
                        separator),
          "\n");
    }
    ABSL_RETURN_IF_ERROR(file.Append(lines));
  }
  return absl::OkStatus();
}

// Returns the format of a table that has a row for each pair of residues.
TensorFormat TableFormat(std::string_view separator) {
  return {
      .check =
          [](const TensorSet& set) {
            return set.metadata.contains("shard")
                       ? absl::InvalidArgumentError(
                             "a table cannot be a shard; write a .safetensors "
                             "or .h5 file")
                       : absl::OkStatus();
          },
      .write = [separator](const TensorSet& set,
                           WorkFile& file) -> absl::Status {
        ABSL_RETURN_IF_ERROR(file.Append(absl::StrJoin(
            {"id", "i", "residue_i", "j", "residue_j", "probability\n"},
            separator)));
        for (const size_t index : InputOrder(set)) {
          ABSL_RETURN_IF_ERROR(WritePairs(set, index, separator, file));
        }
        return absl::OkStatus();
      },
  };
}

absl::StatusOr<TensorFormat> FormatOfContacts(
    const std::filesystem::path& path,
    absl::FunctionRef<std::string(const ContactPicture&)> draw) {
  if (IsPage(path)) return PageFormat(draw);
  if (ExtensionOf(path) == ".csv") return TableFormat(",");
  if (ExtensionOf(path) == ".tsv") return TableFormat("\t");
  if (absl::StatusOr<TensorFormat> format = FormatOfTensorFile(path);
      format.ok() && ExtensionOf(path) != ".npz")
    return format;
  return absl::InvalidArgumentError(
      path.string() +
      " must end in .safetensors or .h5, in .csv or .tsv for a table, or in "
      ".html for a picture");
}

absl::StatusOr<Task> PlanContacts(Engine& engine) {
  ABSL_RETURN_IF_ERROR(CheckReadsProteins(engine.description()));
  // An empty request loads the contact head, or fails if the model has none.
  ABSL_RETURN_IF_ERROR(engine.Run({}, {Output::kContacts}).status());
  return Task{
      .max_whole_residues = kMaxContactResidues,
      .shape =
          [](size_t /*file*/, int residues) {
            return std::vector<int64_t>{residues, residues};
          },
      .compute = [&engine](absl::Span<const TokenIds> proteins)
          -> absl::StatusOr<std::vector<std::vector<Array>>> {
        ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                              engine.Run(proteins, {Output::kContacts}));
        std::vector<std::vector<Array>> results;
        for (Outputs& each : outputs)
          results.emplace_back().push_back(
              std::move(each.at(Output::kContacts)));
        return results;
      },
  };
}

}  // namespace

absl::StatusOr<std::string> RunContactsJob(
    const ResumableJob& job,
    absl::FunctionRef<std::string(const ContactPicture&)> draw) {
  if (job.long_policy == LongPolicy::kWindow) {
    return absl::InvalidArgumentError(
        "contacts cannot be windowed: two residues may share no window");
  }
  ABSL_ASSIGN_OR_RETURN(const TensorFormat format,
                        FormatOfContacts(job.out, draw));
  return RunResumably(job, {{job.out, format, "contacts"}}, &PlanContacts);
}

}  // namespace esmark::internal::jobs
