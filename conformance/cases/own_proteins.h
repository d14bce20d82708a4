#ifndef ESMARK_CONFORMANCE_CASES_OWN_PROTEINS_H_
#define ESMARK_CONFORMANCE_CASES_OWN_PROTEINS_H_

#include <memory>

#include "conformance/case.h"
#include "conformance/protein_sample.h"

namespace esmark::internal::conformance {

// Returns the case parity/{model}/custom, which compares a subject with the
// reference backend on the user's proteins. `sample` may be null if the case is
// used only to judge existing evidence.
Case OwnProteinsCase(const std::shared_ptr<const ProteinSample>& sample);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_OWN_PROTEINS_H_
