#ifndef ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_
#define ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "engine/kernels/backend.h"

namespace esmark::conformance {

// Returns `backend`, except that `prepare` makes its blocks. That function is
// handed the backend, for the real work.
using BlockMaker = std::function<absl::StatusOr<Block>(
    Backend&, const BlockSpec&, Workspace&)>;
std::unique_ptr<Backend> WrapBlocks(std::unique_ptr<Backend> backend,
                                    BlockMaker prepare);

// Returns `backend`, except that each block's specification first goes through
// `edit`. If that returns false, the block is left out.
std::unique_ptr<Backend> EditBlocks(std::unique_ptr<Backend> backend,
                                    std::function<bool(BlockSpec&)> edit);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_
