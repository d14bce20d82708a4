#ifndef ESMARK_CONFORMANCE_FAULTS_FAULT_H_
#define ESMARK_CONFORMANCE_FAULTS_FAULT_H_

#include <memory>
#include <vector>

#include "conformance/faults/judge_module.h"
#include "subject/server/server.h"

namespace esmark::internal::conformance {

// A fault that can be planted. It is either inside the model, where the
// LibTorch module plants it by name, or in the serving code around the model.
struct Fault : FaultDescription {
  // Set only for a serving fault. Wraps a correct engine in a faulty handler.
  std::unique_ptr<RequestHandler> (*serve)(Engine) = nullptr;
};

// Returns the faults in the serving code, such as a stale cache or a wrong
// mean.
std::vector<Fault> ServingFaults();

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_FAULTS_FAULT_H_
