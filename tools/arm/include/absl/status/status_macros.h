// The two macros that esmark uses from this header. The abseil that
// tools/arm/test_neon.py links is older than the header.

#ifndef ESMARK_TOOLS_ARM_INCLUDE_ABSL_STATUS_STATUS_MACROS_H_
#define ESMARK_TOOLS_ARM_INCLUDE_ABSL_STATUS_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define ABSL_RETURN_IF_ERROR(expression) \
  if (absl::Status error = (expression); !error.ok()) return error

#define ESMARK_JOIN_TOKENS(a, b) a##b
#define ESMARK_RESULT_AT(line) ESMARK_JOIN_TOKENS(result_at_, line)

#define ABSL_ASSIGN_OR_RETURN(target, expression)            \
  auto ESMARK_RESULT_AT(__LINE__) = (expression);            \
  ABSL_RETURN_IF_ERROR(ESMARK_RESULT_AT(__LINE__).status()); \
  target = *std::move(ESMARK_RESULT_AT(__LINE__))

#endif  // ESMARK_TOOLS_ARM_INCLUDE_ABSL_STATUS_STATUS_MACROS_H_
