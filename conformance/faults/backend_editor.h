// Wrappers that change how a backend builds its blocks.

#ifndef ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_
#define ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"

namespace esmark::internal::conformance {

// WrapBlocks() returns a backend that behaves like `backend`, except that
// `prepare` makes its blocks. `prepare` receives the wrapped backend, so that
// it can delegate to it.
using BlockMaker = std::function<absl::StatusOr<Block>(
    Backend&, const BlockSpec&, Workspace&)>;
std::unique_ptr<Backend> WrapBlocks(std::unique_ptr<Backend> backend,
                                    BlockMaker prepare);

// Returns a backend that behaves like `backend`, except that it first passes
// each block's specification to `edit`. If `edit` returns false, the block is
// left out.
std::unique_ptr<Backend> EditBlocks(std::unique_ptr<Backend> backend,
                                    std::function<bool(BlockSpec&)> edit);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_
