// Cases for the values that transformers' own tests publish for ESM-2 8M. They
// are independent of the goldens, and so also check the goldens themselves.

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"

namespace esmark::internal::conformance {
namespace {

// The published values are the first three features of the first three tokens.
constexpr int kSide = 3;
using Corner = std::array<double, size_t{kSide} * kSide>;

constexpr double kPublishedTolerance = 1e-4;

Case PublishedValues(Output output, const TokenIds& ids,
                     const Corner& expected) {
  const auto collect = [=](Session& session) -> absl::StatusOr<Evidence> {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                          session.Run({ids}, {output}));
    Array corner({kSide, kSide});
    for (int row = 0; row < kSide; ++row) {
      std::copy_n(outputs[0].at(output).row(row).begin(), kSide,
                  corner.row(row).begin());
    }
    return Evidence{{"corner", corner}};
  };
  const auto judge = [=](const Evidence& evidence, const Criteria& criteria) {
    const double worst = LargestDifference(Find(evidence, "corner"), expected);
    // The published tolerance is for fp32.
    const double limit =
        IsBelowFp32(criteria.precision())
            ? criteria.Limit(absl::StrCat("published/", Name(output)))
            : kPublishedTolerance;
    return std::vector<Check>{{"largest_difference", worst, limit}};
  };
  return {.id = absl::StrCat("published/{model}/", Name(output)),
          .collect = collect,
          .judge = judge,
          .only_for = {"esm2-8m"}};
}

}  // namespace

std::vector<Case> PublishedCases() {
  return {
      // Id 1 (<pad>) is attended to here, like any other token.
      PublishedValues(Output::kLogits, {0, 1, 2, 3, 4, 5},
                      {8.9215, -10.5898, -6.4671, -6.3967, -13.9114, -1.1212,
                       -7.7812, -13.9516, -3.7406}),
      PublishedValues(Output::kHidden, {0, 6, 4, 13, 5, 4, 16, 12, 11, 7, 2},
                      {0.1444, 0.5413, 0.3248, 0.3034, 0.0053, 0.3108, 0.3228,
                       -0.2499, 0.3415}),
  };
}

}  // namespace esmark::internal::conformance
