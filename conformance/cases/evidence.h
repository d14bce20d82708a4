// Helpers that the cases share for collecting evidence and for judging it.

#ifndef ESMARK_CONFORMANCE_CASES_EVIDENCE_H_
#define ESMARK_CONFORMANCE_CASES_EVIDENCE_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/case.h"

namespace esmark::internal::conformance {

// Returns the sketches of `output` for all sequences, concatenated along the
// token axis. For Output::kLayers the shape is [layers + 1, tokens, columns].
// With `whole`, it uses WholeSketch() instead of Sketch().
Array SketchOf(absl::Span<const Outputs> outputs, Output output,
               bool whole = false);

// Returns the array called `name`. If it is missing, returns an empty array,
// which fails every check.
const Array& Find(const Evidence& evidence, std::string_view name);

// Scalar() stores one number as evidence, and ScalarOf() reads it back.
// ScalarOf() returns NaN unless `name` holds exactly one value.
Array Scalar(double value);
double ScalarOf(const Evidence& evidence, std::string_view name);

bool AllFinite(const Array& array);

// Returns the largest absolute difference between corresponding elements, or
// NaN if the sizes differ or a value is NaN.
double LargestDifference(const Array& actual,
                         absl::Span<const double> expected);

// Turns outputs into evidence, under the names that the goldens use.
using Reduction = absl::FunctionRef<Evidence(absl::Span<const Outputs>)>;

// Runs the subject on `sequences` and returns its outputs, reduced to evidence.
// With `one_by_one`, each sequence is a separate request. If the model has no
// goldens, the oracle's reduced outputs are added too, for Truth() to find.
absl::StatusOr<Evidence> CollectWithTruth(Session& session,
                                          absl::Span<const TokenIds> sequences,
                                          absl::Span<const Output> wanted,
                                          bool one_by_one, Reduction reduce);

// Returns the expected values for `name`: the golden if the model has goldens,
// and otherwise the oracle's output that is stored in `evidence`.
const Array& Truth(const Evidence& evidence, const Criteria& criteria,
                   std::string_view name);

// Returns the warning for a case that looks for a flipped bit, but finds that
// the subject's output is never bit-identical between requests.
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

// Appends the checks "`label`/rms" and "`label`/worst_token", with the limits
// of `budget`. If `label` is empty, the checks are named by the metric alone.
void CheckDistance(const Array& actual, const Array& truth,
                   const Criteria& criteria, std::string_view budget,
                   std::string_view label, std::vector<Check>& checks);

// Like the overload above, but `limit_of` supplies the limits of "rms" and
// "worst_token".
void CheckDistance(const Array& actual, const Array& truth,
                   absl::FunctionRef<double(std::string_view metric)> limit_of,
                   std::string_view label, std::vector<Check>& checks);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_EVIDENCE_H_
