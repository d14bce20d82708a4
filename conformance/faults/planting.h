// Lists the faults and plants them in the reference backend. These functions
// need LibTorch, and return Unavailable without it.

#ifndef ESMARK_CONFORMANCE_FAULTS_PLANTING_H_
#define ESMARK_CONFORMANCE_FAULTS_PLANTING_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "conformance/faults/fault.h"

namespace esmark::internal::conformance {

absl::StatusOr<const JudgeModule*> LoadJudgeModule();

absl::StatusOr<std::vector<Fault>> AllFaults();

// Returns a request handler that runs the reference backend with `fault`
// planted in it. A default-constructed Fault plants nothing.
absl::StatusOr<std::unique_ptr<RequestHandler>> Plant(
    const Fault& fault, const std::string& model, const EngineOptions& options);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_FAULTS_PLANTING_H_
