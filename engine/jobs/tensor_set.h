// The contents of a file of embeddings or contact maps, in any format.

#ifndef ESMARK_ENGINE_JOBS_TENSOR_SET_H_
#define ESMARK_ENGINE_JOBS_TENSOR_SET_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace esmark {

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
};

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

struct StoredTensor {
  std::string id;
  std::vector<int64_t> shape;
  std::function<absl::StatusOr<std::string>()> bytes;
};

// `tensors` may be in any order.
TensorSet SetOf(Metadata metadata, std::vector<StoredTensor> tensors);

}  // namespace esmark

#endif  // ESMARK_ENGINE_JOBS_TENSOR_SET_H_
