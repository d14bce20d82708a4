#include "engine/jobs/merge_job.h"

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "base/status.h"
#include "engine/jobs/formats/tensor_file.h"
#include "engine/jobs/job.h"
#include "engine/jobs/resuming/shards.h"

namespace esmark::internal::jobs {
namespace {

struct Part {
  std::string name;
  Shard shard;
  TensorSet set;  // Without the "shard" field in its metadata.
};

absl::StatusOr<Part> OpenPart(const std::filesystem::path& path) {
  Part part = {path.string()};
  ABSL_ASSIGN_OR_RETURN(part.set, OpenTensorFile(path));
  if (const auto field = part.set.metadata.extract("shard")) {
    ABSL_ASSIGN_OR_RETURN(part.shard,
                          WithContext(part.name, Shard::Parse(field.mapped())));
  }
  return part;
}

absl::Status CheckComplete(absl::Span<const Part> parts) {
  const Part& first = parts.front();
  std::map<int, const Part*> by_number;
  for (const Part& part : parts) {
    std::optional<std::string> change =
        FirstDifference(first.set.metadata, part.set.metadata);
    if (part.shard.count != first.shard.count)
      change = absl::StrCat("the number of shards changed from ",
                            first.shard.count, " to ", part.shard.count);
    if (change)
      return absl::InvalidArgumentError(absl::StrCat(
          first.name, " and ", part.name, " are of different jobs: ", *change));
    if (const auto [other, is_new] =
            by_number.emplace(part.shard.number, &part);
        !is_new) {
      return absl::InvalidArgumentError(
          absl::StrCat(other->second->name, " and ", part.name,
                       " are both shard ", part.shard.ToString()));
    }
  }
  const int count = first.shard.count;
  std::vector<std::string> ranges;
  for (int start = 1, end = 1; start <= count; start = ++end) {
    while (end <= count && !by_number.contains(end)) ++end;
    if (end == start) continue;
    ranges.push_back(Shard{start, count}.ToString());
    if (end > start + 1)
      absl::StrAppend(&ranges.back(), " to ", Shard{end - 1, count}.ToString());
  }
  if (ranges.empty()) return absl::OkStatus();
  constexpr size_t kMostRanges = 50;
  const size_t missing = count - by_number.size();
  return absl::InvalidArgumentError(absl::StrCat(
      missing, missing > 1 ? " shards are" : " shard is", " missing: ",
      absl::StrJoin(absl::MakeSpan(ranges).subspan(0, kMostRanges), ", "),
      ranges.size() > kMostRanges ? ", and more" : ""));
}

// Returns the tensors of all `parts` as one set. `parts` must outlive it.
absl::StatusOr<TensorSet> Join(absl::Span<const Part> parts) {
  std::vector<StoredTensor> tensors;
  for (const Part& part : parts) {
    for (size_t i = 0; i < part.set.size; ++i) {
      tensors.push_back({std::string(part.set.id(i)), part.set.shape(i),
                         [&part, i]() -> absl::StatusOr<std::string> {
                           ABSL_RETURN_IF_ERROR(CheckInterrupt());
                           return part.set.bytes(i);
                         }});
      if (part.set.position) tensors.back().position = part.set.position(i);
    }
  }
  TensorSet whole = SetOf(parts.front().set.metadata, std::move(tensors));
  for (size_t i = 1; i < whole.size; ++i) {
    if (whole.id(i) == whole.id(i - 1))
      return absl::InvalidArgumentError(
          absl::StrCat("record ", whole.id(i), " is there twice"));
  }
  if (whole.metadata["records"] == absl::StrCat(whole.size)) return whole;
  return absl::InvalidArgumentError(absl::StrCat("the shards hold ", whole.size,
                                                 " records, but their job had ",
                                                 whole.metadata["records"]));
}

}  // namespace

absl::StatusOr<std::string> MergeShards(
    absl::Span<const std::filesystem::path> paths,
    const std::filesystem::path& out) {
  if (paths.empty())
    return absl::InvalidArgumentError("there is no shard to merge");
  ABSL_ASSIGN_OR_RETURN(const TensorFormat format, FormatOfTensorFile(out));
  ABSL_RETURN_IF_ERROR(CheckNotOverwritten(out, paths));
  std::vector<Part> parts;
  for (const std::filesystem::path& path : paths) {
    ABSL_ASSIGN_OR_RETURN(parts.emplace_back(), OpenPart(path));
  }
  ABSL_RETURN_IF_ERROR(CheckComplete(parts));
  ABSL_ASSIGN_OR_RETURN(const TensorSet whole, Join(parts));
  ABSL_RETURN_IF_ERROR(WithContext(out.string(), format.check(whole)));
  ABSL_ASSIGN_OR_RETURN(WorkFile draft, WorkFile::DraftOf(out));
  ABSL_RETURN_IF_ERROR(format.write(whole, draft));
  ABSL_RETURN_IF_ERROR(draft.Publish(out));
  return absl::StrFormat("%s: %d records from %d shards", out.string(),
                         whole.size, parts.size());
}

}  // namespace esmark::internal::jobs
