// The contents of a file of embeddings or contact maps, in any format.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_TENSOR_SET_H_
#define ESMARK_ENGINE_JOBS_FORMATS_TENSOR_SET_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/files/mapped_file.h"
#include "engine/text/tokenizer.h"

namespace esmark::jobs {

using Metadata = std::map<std::string, std::string>;

// Says how the first field that differs does, or returns nothing. The names of
// two models with the same weights do not count.
std::optional<std::string> FirstDifference(const Metadata& old,
                                           const Metadata& now);

// An fp32 tensor for each record, in the order of their ids. Values are fetched
// one tensor at a time, since together they may exceed the memory.
struct TensorSet {
  Metadata metadata;
  size_t size = 0;
  std::function<std::string_view(size_t)> id;
  std::function<std::vector<int64_t>(size_t)> shape;
  std::function<absl::StatusOr<std::string>(size_t)> bytes;
  // Rises with a record's place in the input. Earlier files do not have it.
  std::function<int64_t(size_t)> position;
  // A record's residues. Only a running job has them.
  std::function<absl::StatusOr<TokenIds>(size_t)> protein;
};

// Returns the indexes of `set` in the order of the input, which it must know.
std::vector<size_t> InputOrder(const TensorSet& set);

// Returns the metadata of `set`, and its input order if it knows that.
// `name_of` gives the name under which the format stores an id.
Metadata MetadataWithOrder(const TensorSet& set,
                           std::string (*name_of)(std::string_view));

inline int64_t BytesOfShape(absl::Span<const int64_t> shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{sizeof(float)},
                     std::multiplies());
}

// Percent-encodes what a format cannot hold in a name: the characters of
// `forbidden`, all of an id that is `reserved`, control characters, and what is
// not UTF-8. Python's urllib.parse.unquote() undoes it, as DecodeName() does.
std::string EncodeName(std::string_view id, std::string_view forbidden,
                       std::string_view reserved);
std::string DecodeName(std::string_view name);

// A file that is opened only while it is read, so that thousands cost nothing.
struct ClosedFile {
  // InvalidArgument if the file is no longer at `version`.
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

// `tensors` may be in any order. Their positions are taken out of `metadata`,
// if MetadataWithOrder() put them there.
TensorSet SetOf(Metadata metadata, std::vector<StoredTensor> tensors);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_TENSOR_SET_H_
