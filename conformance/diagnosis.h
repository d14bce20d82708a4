// Diagnoses a result that is out of tolerance: at which layer and position the
// error starts, and which known fault explains it.

#ifndef ESMARK_CONFORMANCE_DIAGNOSIS_H_
#define ESMARK_CONFORMANCE_DIAGNOSIS_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "conformance/case.h"

namespace esmark::internal::conformance {

struct Diagnosis {
  std::vector<Finding> findings;
  std::optional<ErrorMap> map;
  // The names of the faults that explain the error.
  std::vector<std::string> faults;
};

struct JudgedCase {
  bool failed = false;
  Evidence evidence;
};

// The cases that have been run on one model, keyed by their ids with the
// "{model}" placeholder left in.
using JudgedCases = std::map<std::string, JudgedCase, std::less<>>;

// Locates the error if a parity case failed, and names the known faults whose
// signatures (characteristic errors) it contains. Below fp32, it also looks for
// faults that stay within budget, and reports them as warnings. It may run the
// subject again.
Diagnosis Diagnose(Session& session, const JudgedCases& cases);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_DIAGNOSIS_H_
