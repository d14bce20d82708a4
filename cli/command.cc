#include "cli/command.h"

#include <algorithm>
#include <array>
#include <iostream>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text/flag_names.h"
#include "base/text/printable.h"

namespace esmark::internal::cli {

int WorseExit(int one, int other) {
  constexpr std::array kWorstFirst = {kExitFail, kExitInternal, kExitBadInput,
                                      kExitIncomplete, kExitPass};
  return *std::ranges::find_first_of(kWorstFirst, std::array{one, other});
}

int ExitCodeOrComplain(const absl::StatusOr<int>& outcome) {
  if (outcome.ok()) return *outcome;
  const absl::Status& error = outcome.status();
  std::cerr << "esmark: " << Printable(WithFlagNames(error.message())) << "\n";
  if (absl::IsInvalidArgument(error)) return kExitBadInput;
  return absl::IsUnavailable(error) || absl::IsUnimplemented(error) ||
                 absl::IsCancelled(error)
             ? kExitIncomplete
             : kExitInternal;
}

}  // namespace esmark::internal::cli
