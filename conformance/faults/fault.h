#ifndef ESMARK_CONFORMANCE_FAULTS_FAULT_H_
#define ESMARK_CONFORMANCE_FAULTS_FAULT_H_

#include <memory>
#include <vector>

#include "conformance/faults/judge_module.h"
#include "subject/server/server.h"

namespace esmark::conformance {

// A fault within the model, which the LibTorch module plants by its name, or
// one around the model.
struct Fault : FaultDescription {
  // Set for a fault around the model. It wraps a sound engine.
  std::unique_ptr<RequestHandler> (*serve)(Engine) = nullptr;
};

std::vector<Fault> ServingFaults();

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_FAULTS_FAULT_H_
