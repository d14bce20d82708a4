#include "conformance/golden/budgets.h"

#include <map>
#include <string>
#include <string_view>

#include "absl/base/no_destructor.h"
#include "base/sha256.h"
#include "base/text/json.h"
#include "data/golden_files.h"
#include "result/result.h"

namespace esmark::internal::conformance {
namespace {

// Keyed by model, and then by precision.
using Budgets = std::map<std::string, std::map<std::string, Limits>>;

// Editions 1 to 3 share their budgets.
constexpr int kFirstEditionWithPanel = 4;

const Budgets& BudgetsIn(int edition) {
  const auto read = [](std::string_view file) {
    return Json::parse(GoldenFiles().at(file)).get<Budgets>();
  };
  if (edition < kFirstEditionWithPanel) {
    static const absl::NoDestructor earlier(read("budgets-edition-3.json"));
    return *earlier;
  }
  static const absl::NoDestructor present(read("budgets.json"));
  return *present;
}

}  // namespace

bool HasBudget(Precision precision, int edition) {
  return BudgetsIn(edition).begin()->second.contains(
      std::string(Name(precision)));
}

bool HasBudgets(std::string_view model, int edition) {
  return BudgetsIn(edition).contains(std::string(model));
}

const Limits& BudgetOf(std::string_view model, Precision precision,
                       int edition) {
  if (!IsBelowFp32(precision)) precision = Precision::kFp32;
  return BudgetsIn(edition)
      .at(std::string(model))
      .at(std::string(Name(precision)));
}

std::string BudgetsDigest(std::string_view model) {
  return Sha256(DumpJson(BudgetsIn(kEdition).at(std::string(model))))
      .substr(0, 16);
}

}  // namespace esmark::internal::conformance
