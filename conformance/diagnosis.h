// From "out of tolerance" to where and why.

#ifndef ESMARK_CONFORMANCE_DIAGNOSIS_H_
#define ESMARK_CONFORMANCE_DIAGNOSIS_H_

#include <optional>
#include <string>
#include <vector>

#include "conformance/case.h"

namespace esmark {

struct Diagnosis {
  std::vector<Finding> findings;
  std::optional<ErrorMap> map;
  std::vector<std::string>
      faults;  // The names of those that explain the error.
};

// `hidden` and `layers` are the evidence of the parity cases of those names,
// and may be empty. Returns nothing if both are within budget.
//
// A known fault's signature is how it moves the output. The likely cause is the
// one or few whose signatures, at their natural size, add up to the error.
Diagnosis Diagnose(const Model& model, const Standard& standard,
                   const Evidence& hidden, const Evidence& layers);

}  // namespace esmark

#endif  // ESMARK_CONFORMANCE_DIAGNOSIS_H_
