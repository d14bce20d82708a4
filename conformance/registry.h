#ifndef ESMARK_CONFORMANCE_REGISTRY_H_
#define ESMARK_CONFORMANCE_REGISTRY_H_

#include <string_view>
#include <vector>

#include "conformance/case.h"

namespace esmark::internal::conformance {

// Returns every conformance case. GoogleTest and `esmark conform` both run
// these.
const std::vector<Case>& AllCases();

// Returns the case with `id`, or null if there is none. `id` must still contain
// its "{model}" placeholder.
const Case* FindCase(std::string_view id);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_REGISTRY_H_
