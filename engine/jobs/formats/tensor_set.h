// The contents of a file of embeddings or contact maps, in any format.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_TENSOR_SET_H_
#define ESMARK_ENGINE_JOBS_FORMATS_TENSOR_SET_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/files/mapped_file.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal::jobs {

using Metadata = std::map<std::string, std::string>;

// Returns a description of the first field that differs between `old` and
// `now`, or nullopt if none does. The model's name and revision are ignored if
// the weights are the same.
std::optional<std::string> FirstDifference(const Metadata& old,
                                           const Metadata& now);

// One fp32 tensor for each record, sorted by id. The functions take an index
// below `size`. Values are fetched one tensor at a time, since together they
// may not fit in memory.
struct TensorSet {
  Metadata metadata;
  size_t size = 0;
  std::function<std::string_view(size_t)> id;
  std::function<std::vector<int64_t>(size_t)> shape;
  std::function<absl::StatusOr<std::string>(size_t)> bytes;
  // Returns a number that increases with the record's position in the input.
  // This is null for a file that does not record the input order.
  std::function<int64_t(size_t)> position;
  // Returns a record's token ids. This is set only while a job runs, and is
  // null for a set that was read from a file.
  std::function<absl::StatusOr<TokenIds>(size_t)> protein;
};

// Returns the indexes of `set` in input order. `set.position` must not be null.
std::vector<size_t> InputOrder(const TensorSet& set);

// Returns the metadata of `set`, with the input order added if it is known.
// `name_of` gives the name under which the format stores an id.
Metadata MetadataWithOrder(const TensorSet& set,
                           std::string (*name_of)(std::string_view));

inline int64_t BytesOfShape(absl::Span<const int64_t> shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{sizeof(float)},
                     std::multiplies());
}

// Returns `id` with percent-encoding for whatever a format cannot hold in a
// name: the characters in `forbidden`, control characters, the non-ASCII bytes
// of an id that is not UTF-8, and the whole id if it equals `reserved`.
// DecodeName() and Python's urllib.parse.unquote() reverse this.
std::string EncodeName(std::string_view id, std::string_view forbidden,
                       std::string_view reserved);
std::string DecodeName(std::string_view name);

// A file that is reopened for each read, so that thousands of them can be in
// use without holding any open.
struct ReopenedFile {
  // Returns `size` bytes from `offset`. Returns InvalidArgument if the file is
  // too short, or has changed since `version` was recorded.
  absl::StatusOr<std::string> Read(int64_t offset, int64_t size) const;

  std::filesystem::path path;
  FileVersion version;
};

struct StoredTensor {
  std::string id;
  std::vector<int64_t> shape;
  std::function<absl::StatusOr<std::string>()> bytes;
  std::optional<int64_t> position;
};

// Builds a TensorSet from `tensors`, which may be in any order. If
// MetadataWithOrder() stored the input order in `metadata`, it is removed from
// there and becomes the set's `position`.
TensorSet SetOf(Metadata metadata, std::vector<StoredTensor> tensors);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_TENSOR_SET_H_
