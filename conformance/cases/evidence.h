// What the cases share for collecting evidence and for judging it.

#ifndef ESMARK_CONFORMANCE_CASES_EVIDENCE_H_
#define ESMARK_CONFORMANCE_CASES_EVIDENCE_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/case.h"

namespace esmark::conformance {

// Returns the sketch of one output of all sequences, end to end. For kLayers it
// is [layers + 1, tokens, columns].
Array SketchOf(absl::Span<const Outputs> outputs, Output output,
               bool whole = false);

// Returns an empty array, which fails every check, if `name` is missing.
const Array& Find(const Evidence& evidence, std::string_view name);

// One number as evidence, and back. Anything else gives NaN.
Array Scalar(double value);
double ScalarOf(const Evidence& evidence, std::string_view name);

bool AllFinite(const Array& array);

// Returns NaN if the sizes differ, or if a value is NaN.
double LargestDifference(const Array& actual,
                         absl::Span<const double> expected);

// Turns outputs into evidence, under the names that the goldens use.
using Reduction = absl::FunctionRef<Evidence(absl::Span<const Outputs>)>;

// Runs the subject on `sequences` and reduces its outputs. With `one_by_one`,
// each sequence is its own request. If the model has no goldens, the oracle's
// outputs are reduced too, for Truth() to find.
absl::StatusOr<Evidence> CollectWithTruth(Session& session,
                                          absl::Span<const TokenIds> sequences,
                                          absl::Span<const Output> wanted,
                                          bool one_by_one, Reduction reduce);

const Array& Truth(const Evidence& evidence, const Criteria& criteria,
                   std::string_view name);

// For a case that looks for a flipped bit, and finds that all of them vary.
inline Finding NeverTheSameBits() {
  return {"varying-bits", Severity::kWarning,
          "The subject's output bits vary from one request to the next.",
          "Unless it supports \"same-bits\", only an error beyond its budget "
          "can then show sick hardware."};
}

// Runs each of `sequences` as a request of its own.
absl::StatusOr<std::vector<Outputs>> RunOneByOne(
    Session& session, absl::Span<const TokenIds> sequences,
    absl::Span<const Output> wanted);

// Adds the checks "`label`/rms" and "`label`/worst_token", with the limits of
// `budget`. An empty label leaves the bare metric.
void CheckDistance(const Array& actual, const Array& truth,
                   const Criteria& criteria, std::string_view budget,
                   std::string_view label, std::vector<Check>& checks);

// The same, where `limit_of` gives the limits of "rms" and "worst_token".
void CheckDistance(const Array& actual, const Array& truth,
                   absl::FunctionRef<double(std::string_view metric)> limit_of,
                   std::string_view label, std::vector<Check>& checks);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_CASES_EVIDENCE_H_
