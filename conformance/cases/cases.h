// The conformance cases, grouped by theme. docs/conformance.md says what each
// case is for.

#ifndef ESMARK_CONFORMANCE_CASES_CASES_H_
#define ESMARK_CONFORMANCE_CASES_CASES_H_

#include <vector>

#include "conformance/case.h"

namespace esmark::internal::conformance {

std::vector<Case> ParityCases();
std::vector<Case> SignatureCases();
std::vector<Case> LayerCases();
std::vector<Case> ConsistencyCases();
std::vector<Case> PublishedCases();
std::vector<Case> TokenizerCases();
std::vector<Case> InvarianceCases();
std::vector<Case> OperatorCases();
std::vector<Case> TaskCases();
std::vector<Case> QualityCases();
std::vector<Case> PredictionCases();
std::vector<Case> FamilyCases();
std::vector<Case> LoadingCases();
std::vector<Case> HardwareCases();

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_CASES_H_
