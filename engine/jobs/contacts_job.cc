#include "engine/jobs/contacts_job.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "engine/proteins/protein_model.h"

namespace esmark {
namespace {

constexpr float kLeastDrawn = 0.05f;
constexpr int kMostDrawnPerResidue = 20;

ContactPicture::Map MapOf(std::string_view id, int residues,
                          std::string_view bytes) {
  ContactPicture::Map map = {std::string(id), residues};
  for (int i = 0; i < residues; ++i) {
    for (int j = i + 1; j < residues; ++j) {
      float probability = 0;
      std::memcpy(&probability,
                  &bytes[(size_t{1} * i * residues + j) * sizeof(float)],
                  sizeof(float));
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
        for (size_t i = 0; i < set.size; ++i) {
          ABSL_ASSIGN_OR_RETURN(const std::string bytes, set.bytes(i));
          picture.maps.push_back(
              MapOf(set.id(i), static_cast<int>(set.shape(i).front()), bytes));
        }
        return file.Append(draw(picture));
      },
  };
}

absl::StatusOr<Task> PlanContacts(Engine& engine) {
  ABSL_RETURN_IF_ERROR(CheckReadsProteins(engine.description()));
  // Running nothing reads the head, or refuses.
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
  const absl::StatusOr<TensorFormat> format =
      IsPage(job.out) ? PageFormat(draw) : FormatOfTensorFile(job.out);
  if (!format.ok())
    return absl::InvalidArgumentError(
        absl::StrCat(format.status().message(), ", or in .html for a picture"));
  return RunResumably(job, {{job.out, *format, "contacts"}}, &PlanContacts);
}

}  // namespace esmark
