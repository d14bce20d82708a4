#include "engine/suite/inspection.h"

#include <utility>

#include "base/text/json.h"

namespace esmark::internal {

Json Inspect(const Engine& engine) {
  const ModelDescription& model = engine.description();
  const LoadReport& report = engine.report();
  Json tensors = Json::array();
  for (const LoadReport::Tensor& tensor : report.tensors) {
    tensors.push_back({{"name", tensor.name},
                       {"shape", tensor.shape},
                       {"origin", Name(tensor.origin)},
                       {"device", tensor.device}});
    if (!tensor.source.empty()) tensors.back()["source"] = tensor.source;
  }
  return {{"family", model.family},
          {"architecture", model.architecture},
          {"parallelizable", model.parallelizable},
          {"backend", engine.notes().at("backend")},
          {"devices", report.devices},
          {"tensor_reads", report.tensor_reads},
          {"unused", report.unused},
          {"warnings", report.warnings},
          {"tensors", std::move(tensors)}};
}

}  // namespace esmark::internal
