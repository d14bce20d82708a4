#ifndef ESMARK_ENGINE_KERNELS_NAMED_OPERATORS_H_
#define ESMARK_ENGINE_KERNELS_NAMED_OPERATORS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/kernels/backend.h"

namespace esmark {

// Runs one operator on a single sequence. The names and their inputs:
//
//   linear      x, weight, bias
//   layer-norm  x, weight, bias, epsilon
//   gelu        x
//   rotary      x, inv_freq
//   attention   query, key, value
//
// An unknown name is Unimplemented, and ill-fitting inputs are InvalidArgument.
absl::StatusOr<Array> RunNamedOperator(Workspace& workspace,
                                       std::string_view name,
                                       const Arrays& inputs);

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_NAMED_OPERATORS_H_
