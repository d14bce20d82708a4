#ifndef ESMARK_QUALIFY_VERIFY_H_
#define ESMARK_QUALIFY_VERIFY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "qualify/bundle.h"

namespace esmark::qualify {

// Judges a bundle's evidence again, with this binary's case lists and budgets.
// Returns each way in which its records say something else; none if it is
// sound. That proves neither its timings nor where its evidence came from.
absl::StatusOr<std::vector<std::string>> Verify(const Bundle& bundle);

}  // namespace esmark::qualify

#endif  // ESMARK_QUALIFY_VERIFY_H_
