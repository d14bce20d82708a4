// The error budgets (tolerances) of data/goldens, which are compiled in.

#ifndef ESMARK_CONFORMANCE_GOLDEN_BUDGETS_H_
#define ESMARK_CONFORMANCE_GOLDEN_BUDGETS_H_

#include <map>
#include <string>
#include <string_view>

#include "engine/kernels/precision.h"

namespace esmark::internal::conformance {

// Maps a name such as "hidden/rms" to the largest error that is allowed.
using Limits = std::map<std::string, double>;

// These return whether `edition` has budgets for a precision, or for a model.
bool HasBudget(Precision precision, int edition);
bool HasBudgets(std::string_view model, int edition);

// Returns the limits for `model` at `precision`. `model` must have goldens, and
// `precision` must have a budget. fp64 gets the budget of fp32.
const Limits& BudgetOf(std::string_view model, Precision precision,
                       int edition);

// Returns a hash of the current edition's budgets for `model`.
std::string BudgetsDigest(std::string_view model);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_GOLDEN_BUDGETS_H_
