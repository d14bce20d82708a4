#include "report/text/inspection.h"

#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/printable.h"

namespace esmark::internal::report {

std::string RenderInspection(const Engine& engine) {
  const LoadReport& report = engine.report();
  std::string out;
  std::map<LoadReport::Origin, int> counts;
  for (const LoadReport::Tensor& tensor : report.tensors) {
    ++counts[tensor.origin];
    absl::StrAppendFormat(
        &out, "%-8s  %-7s %s %s%s\n", Name(tensor.origin), tensor.device,
        tensor.name, FormatShape(tensor.shape),
        tensor.source.empty() ? "" : ", from " + tensor.source);
  }
  for (const std::string& name : report.unused)
    absl::StrAppendFormat(&out, "%-17s %s\n", "unused", Printable(name));

  const ModelDescription& model = engine.description();
  absl::StrAppendFormat(
      &out, "\n%s (%s, %sparallelizable) on %s, %s backend\n",
      model.architecture, model.family, model.parallelizable ? "" : "not ",
      absl::StrJoin(report.devices, ", "), engine.notes().at("backend"));
  const auto total = [](std::string* text, const auto& count) {
    absl::StrAppend(text, count.second, " ", Name(count.first));
  };
  absl::StrAppendFormat(&out, "%d tensors: %s. %d reads, %d unused\n",
                        report.tensors.size(),
                        absl::StrJoin(counts, ", ", total), report.tensor_reads,
                        report.unused.size());
  return out;
}

}  // namespace esmark::internal::report
