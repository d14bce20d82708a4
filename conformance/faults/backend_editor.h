#ifndef ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_
#define ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_

#include <functional>
#include <memory>

#include "engine/kernels/backend.h"

namespace esmark {

// Returns `backend`, except that each block's specification first goes through
// `edit`. If that returns false, the block is left out.
std::unique_ptr<Backend> EditBlocks(std::unique_ptr<Backend> backend,
                                    std::function<bool(BlockSpec&)> edit);

}  // namespace esmark

#endif  // ESMARK_CONFORMANCE_FAULTS_BACKEND_EDITOR_H_
