#ifndef ESMARK_QUALIFY_VERIFY_H_
#define ESMARK_QUALIFY_VERIFY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "qualify/bundle.h"

namespace esmark::internal::qualify {

// Judges a bundle's evidence again, with this binary's case lists and budgets.
// Returns a message for each disagreement with the bundle's records, so a
// consistent bundle gives none. This proves neither the timings nor where the
// evidence came from. Returns InvalidArgument for an unknown edition, or for a
// precision that has no budget.
absl::StatusOr<std::vector<std::string>> Verify(const Bundle& bundle);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_VERIFY_H_
