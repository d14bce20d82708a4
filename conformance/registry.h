#ifndef ESMARK_CONFORMANCE_REGISTRY_H_
#define ESMARK_CONFORMANCE_REGISTRY_H_

#include <string_view>
#include <vector>

#include "conformance/case.h"

namespace esmark::conformance {

// Every conformance case. GoogleTest and `esmark conform` both run these.
const std::vector<Case>& AllCases();

// Looks up an id as it is defined, with "{model}". May return null.
const Case* FindCase(std::string_view id);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_REGISTRY_H_
