#include "conformance/cases/evidence.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {

Array SketchOf(absl::Span<const Outputs> outputs, Output output, bool whole) {
  const int64_t layers =
      output == Output::kLayers ? outputs.front().at(output).shape[0] : 1;
  Array sketch;
  for (int64_t layer = 0; layer < layers; ++layer) {
    for (const Outputs& sequence : outputs) {
      const Array& array = sequence.at(output);
      const int64_t tokens = array.rows() / layers;
      const Array rows = array.Rows(layer * tokens, tokens);
      sketch.Append(whole ? WholeSketch(rows) : Sketch(rows));
    }
  }
  if (output == Output::kLayers)
    sketch.shape = {layers, sketch.rows() / layers, sketch.columns()};
  return sketch;
}

const Array& Find(const Evidence& evidence, std::string_view name) {
  static const absl::NoDestructor<Array> nothing;
  const auto found = evidence.find(std::string(name));
  return found == evidence.end() ? *nothing : found->second;
}

Array Scalar(double value) {
  Array array({1});
  array.values[0] = static_cast<float>(value);
  return array;
}

double ScalarOf(const Evidence& evidence, std::string_view name) {
  const std::vector<float>& values = Find(evidence, name).values;
  return values.size() == 1 ? values[0] : NAN;
}

bool AllFinite(const Array& array) {
  return std::ranges::all_of(array.values,
                             [](float x) { return std::isfinite(x); });
}

double LargestDifference(const Array& actual,
                         absl::Span<const double> expected) {
  double largest = actual.values.size() == expected.size() ? 0 : NAN;
  for (size_t i = 0; i < expected.size() && !std::isnan(largest); ++i) {
    largest = std::max(std::abs(actual.values[i] - expected[i]), largest);
  }
  return largest;
}

absl::StatusOr<Evidence> CollectWithTruth(Session& session,
                                          absl::Span<const TokenIds> sequences,
                                          absl::Span<const Output> wanted,
                                          bool one_by_one, Reduction reduce) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                        one_by_one ? RunOneByOne(session, sequences, wanted)
                                   : session.Run(sequences, wanted));
  Evidence evidence = reduce(outputs);
  if (session.criteria().truth() == nullptr) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> exact,
                          session.oracle().Run(sequences, wanted));
    for (auto& [name, sketch] : reduce(exact))
      evidence["truth/" + name] = std::move(sketch);
  }
  return evidence;
}

const Array& Truth(const Evidence& evidence, const Criteria& criteria,
                   std::string_view name) {
  return criteria.truth() != nullptr
             ? Find(*criteria.truth(), name)
             : Find(evidence, absl::StrCat("truth/", name));
}

absl::StatusOr<std::vector<Outputs>> RunOneByOne(
    Session& session, absl::Span<const TokenIds> sequences,
    absl::Span<const Output> wanted) {
  std::vector<Outputs> outputs;
  for (const TokenIds& ids : sequences) {
    ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> one, session.Run({ids}, wanted));
    outputs.push_back(std::move(one.front()));
  }
  return outputs;
}

void CheckDistance(const Array& actual, const Array& truth,
                   const Criteria& criteria, std::string_view budget,
                   std::string_view label, std::vector<Check>& checks) {
  const auto limit_of = [&](std::string_view metric) {
    return criteria.Limit(absl::StrCat(budget, "/", metric));
  };
  CheckDistance(actual, truth, limit_of, label, checks);
}

void CheckDistance(const Array& actual, const Array& truth,
                   absl::FunctionRef<double(std::string_view metric)> limit_of,
                   std::string_view label, std::vector<Check>& checks) {
  const SketchError error = Compare(actual, truth);
  const auto check = [&](std::string_view metric, double value) {
    checks.push_back({absl::StrCat(label, label.empty() ? "" : "/", metric),
                      value, limit_of(metric)});
  };
  check("rms", error.rms);
  check("worst_token", error.worst_token);
}

}  // namespace esmark::internal::conformance
