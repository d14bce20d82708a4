#ifndef ESMARK_ENGINE_KERNELS_HOST_STREAM_H_
#define ESMARK_ENGINE_KERNELS_HOST_STREAM_H_

#include <utility>

#include "absl/types/span.h"
#include "base/array.h"
#include "engine/kernels/backend.h"

namespace esmark::internal {

// A residual stream in the host's memory, with a row for each token.
class HostStream final : public ExportedStream {
 public:
  explicit HostStream(Array rows) : rows_(std::move(rows)) {}

  Array ToArray() const override { return rows_; }

  void KeepRows(absl::Span<const int> rows) override {
    Array kept;
    for (const int row : rows) kept.Append(rows_.Rows(row, 1));
    rows_ = std::move(kept);
  }

 private:
  Array rows_;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_HOST_STREAM_H_
