#ifndef ESMARK_CONFORMANCE_CASES_OWN_PROTEINS_H_
#define ESMARK_CONFORMANCE_CASES_OWN_PROTEINS_H_

#include <memory>

#include "conformance/case.h"
#include "conformance/protein_sample.h"

namespace esmark::conformance {

// The case parity/M/custom, which checks a subject on the user's proteins
// against the reference backend. To judge evidence, `sample` may be null.
Case OwnProteinsCase(const std::shared_ptr<const ProteinSample>& sample);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_CASES_OWN_PROTEINS_H_
