#include "conformance/faults/planting.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "engine/module/loader.h"
#include "hw/topology.h"

namespace esmark::internal::conformance {

absl::StatusOr<const JudgeModule*> LoadJudgeModule() {
  ABSL_ASSIGN_OR_RETURN(void* entry, FindModuleSymbol("EsmarkJudgeModule"));
  return reinterpret_cast<decltype(&EsmarkJudgeModule)>(entry)();
}

absl::StatusOr<std::vector<Fault>> AllFaults() {
  ABSL_ASSIGN_OR_RETURN(const JudgeModule* judge, LoadJudgeModule());
  std::vector<Fault> all;
  for (const FaultDescription& fault : judge->ModelFaults())
    all.push_back({fault});
  for (const Fault& fault : ServingFaults()) all.push_back(fault);
  return all;
}

absl::StatusOr<std::unique_ptr<RequestHandler>> Plant(
    const Fault& fault, const std::string& model,
    const EngineOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const JudgeModule* judge, LoadJudgeModule());
  const int threads = options.threads > 0 ? options.threads : UsableThreads();
  ABSL_ASSIGN_OR_RETURN(
      Engine engine,
      Engine::LoadOnto(
          judge->NewFaultyBackend(fault.name, options.precision, threads),
          model, options));
  if (fault.serve != nullptr) return fault.serve(std::move(engine));
  return std::make_unique<RequestHandler>(std::move(engine));
}

}  // namespace esmark::internal::conformance
