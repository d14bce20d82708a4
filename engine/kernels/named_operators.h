#ifndef ESMARK_ENGINE_KERNELS_NAMED_OPERATORS_H_
#define ESMARK_ENGINE_KERNELS_NAMED_OPERATORS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/kernels/backend.h"

namespace esmark::internal {

// Runs one operator on a single sequence. The names and their inputs:
//
//   linear      x, weight, bias
//   layer-norm  x, weight, bias, epsilon
//   gelu        x
//   rotary      x, inv_freq
//   attention   query, key, value
//
// Returns Unimplemented for an unknown name, and InvalidArgument if an input is
// missing or has the wrong shape.
absl::StatusOr<Array> RunNamedOperator(Workspace& workspace,
                                       std::string_view name,
                                       const Arrays& inputs);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_NAMED_OPERATORS_H_
