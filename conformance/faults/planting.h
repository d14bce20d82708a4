#ifndef ESMARK_CONFORMANCE_FAULTS_PLANTING_H_
#define ESMARK_CONFORMANCE_FAULTS_PLANTING_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "conformance/faults/fault.h"

namespace esmark {

const std::vector<Fault>& AllFaults();

// Returns the reference backend with `fault` in it, which must outlive it. A
// default Fault plants nothing.
//
// Precisions below fp32 are simulated, by rounding where hardware would. That
// runs at fp32's speed on any CPU, and gives int8 a reference too.
absl::StatusOr<std::unique_ptr<Servant>> Plant(const Fault& fault,
                                               const std::string& model,
                                               const EngineOptions& options);

}  // namespace esmark

#endif  // ESMARK_CONFORMANCE_FAULTS_PLANTING_H_
