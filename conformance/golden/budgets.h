// The error budgets of data/goldens, which are compiled in.

#ifndef ESMARK_CONFORMANCE_GOLDEN_BUDGETS_H_
#define ESMARK_CONFORMANCE_GOLDEN_BUDGETS_H_

#include <map>
#include <string>
#include <string_view>

#include "engine/kernels/precision.h"

namespace esmark::conformance {

// By names such as "hidden/rms".
using Limits = std::map<std::string, double>;

bool HasBudget(Precision precision, int edition);
bool HasBudgets(std::string_view model, int edition);

// `model` must have goldens, and `precision` a budget. fp64 gets that of fp32.
const Limits& BudgetOf(std::string_view model, Precision precision,
                       int edition);

// A hash of the present edition's budgets of `model`.
std::string BudgetsDigest(std::string_view model);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_GOLDEN_BUDGETS_H_
