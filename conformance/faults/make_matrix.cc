// Runs the cases against every planted fault in every precision, and rewrites
// conformance/faults/matrix.json and docs/faults.md.
//
// Usage: make_matrix FAULTY_SUBJECT MODEL_FOLDER [FAULT...], under `bazel run`.
// If faults are named, the others keep their rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/files/file.h"
#include "base/process/environment.h"
#include "base/terminal/progress.h"
#include "base/text/json.h"
#include "conformance/cases/evidence.h"
#include "conformance/diagnosis.h"
#include "conformance/faults/planting.h"
#include "conformance/golden/sketch.h"
#include "conformance/registry.h"

namespace esmark::internal::conformance {
namespace {

constexpr std::string_view kPreamble = R"(# Planted faults

<!-- Written by `./bazelw run //conformance/faults:make_matrix`. -->

Each fault is planted in the reference backend, and the cases of level quick are run against it with ESM-2 8M.
Precisions below fp32 are simulated by rounding. With no fault planted, every case passes in all six.

| Cell | Meaning |
|---|---|
| fails | a case that every subject runs fails |
| layers, operators | only a case that needs this capability fails, so the fault can hide in a subject without it |
| named | no case fails, but a subject that supports `layers` gets a warning that names the fault |
| **blind** 0.4 | nothing sees it. On the goldens' input where it matters most, it moves the last hidden state 0.4 times as far as honest rounding does |

A fault marked "yes" under Named has a signature, by which the [diagnosis](conformance.md#diagnosis) recognises it. To try one:

    ./bazelw build //:esmark //conformance/faults:faulty_subject
    bazel-bin/esmark conform --subject 'cmd:bazel-bin/conformance/faults/faulty_subject tanh-gelu'

| Fault | What is wrong | Case that CI runs | Named | fp32 | fp16 | tf32 | bf16 | int8 | fp8 |
|---|---|---|---|---|---|---|---|---|---|
)";

constexpr char kLocalErrorCase[] = "layers/{model}/local-error";

// What is known of one fault in one precision.
struct Cell {
  std::vector<std::string> seen_by;
  std::string text;
  std::optional<double> size;  // Of a blind spot.
};

class MatrixMaker {
 public:
  explicit MatrixMaker(Launch launch) : launch_(std::move(launch)) {}

  // Runs the cases against `fault`, and returns which of them detect it. Once a
  // case that needs no capability has failed, only the parity cases still run.
  Cell Measure(const Fault& fault, Precision precision) {
    Session session(LaunchOf(fault.name, precision), /*seed=*/1);
    Cell cell;
    std::set<std::string_view> needs;
    JudgedCases judged;
    for (const Case* test : CasesFor(fault)) {
      if (!cell.text.empty() && !IsAlwaysRun(*test)) break;
      const CaseRecord record =
          RunCase(*test, session, judged[test->id].evidence);
      if (!record.required || record.status == CaseStatus::kPass) continue;
      cell.seen_by.push_back(test->id);
      if (test->needs == Capability::kLayers ||
          test->needs == Capability::kOperators) {
        needs.insert(Name(*test->needs));
      } else {
        cell.text = "fails";
      }
    }
    if (!cell.text.empty()) return cell;
    if (!needs.empty()) return {cell.seen_by, absl::StrJoin(needs, ", ")};
    const std::vector<std::string> named = Diagnose(session, judged).faults;
    if (absl::c_linear_search(named, fault.name))
      return {{kLocalErrorCase}, "named"};
    if (!named.empty()) return {{}, "misnamed as " + named.front(), HUGE_VAL};
    if (fault.name == "none") return {};
    const std::vector<double>& shifts = Shifts(fault.name, Precision::kFp32);
    const std::vector<double>& rounding = Shifts("none", precision);
    double size = 0;
    for (size_t i = 0; i < shifts.size(); ++i)
      size = std::max(size, std::round(100 * shifts[i] / rounding[i]) / 100);
    return {{}, absl::StrFormat("**blind** %.2f", size), size};
  }

 private:
  static bool IsAlwaysRun(const Case& test) {
    return test.id == "parity/{model}/hidden" ||
           test.id == "parity/{model}/layers";
  }

  // Returns the cases of level quick, ordered so that those most likely to fail
  // come first. The quality case is slow and judges little, so it runs only
  // when no fault is planted.
  std::vector<const Case*> CasesFor(const Fault& fault) const {
    std::vector<const Case*> cases;
    for (const Case& test : AllCases()) {
      if (test.AppliesTo(launch_.model.name) && test.IsIn(kEdition) &&
          !test.id.starts_with("cores/") &&
          (fault.name == "none" || !test.id.starts_with("quality/")))
        cases.push_back(&test);
    }
    std::ranges::stable_sort(cases, {}, [&](const Case* test) {
      return std::tuple(!IsAlwaysRun(*test), test->id != fault.caught_by,
                        test->needs.has_value(),
                        test->id.starts_with("length/"));
    });
    return cases;
  }

  Launch LaunchOf(const std::string& fault, Precision precision) const {
    Launch launch = launch_;
    launch.program.command.push_back(fault);
    launch.precision = precision;
    return launch;
  }

  // Returns the RMS error of the last hidden state, for each sequence of the
  // goldens' inputs.
  const std::vector<double>& Shifts(const std::string& fault,
                                    Precision precision) {
    std::vector<double>& shifts = shifts_[{fault, precision}];
    if (!shifts.empty()) return shifts;
    Session session(LaunchOf(fault, precision), /*seed=*/1);
    for (const auto& [name, golden] : *session.criteria().truth()) {
      std::string_view probe = name;
      if (!absl::ConsumeSuffix(&probe, "/hidden") || probe == "short") continue;
      const std::vector<Outputs> batch =
          session.Run(GetProbe(probe).sequences, {Output::kHidden}).value();
      int64_t first_token = 0;
      for (const Outputs& outputs : batch) {
        const Array actual = Sketch(outputs.at(Output::kHidden));
        shifts.push_back(
            Compare(actual, golden.Rows(first_token, actual.rows())).rms);
        first_token += actual.rows();
      }
    }
    return shifts;
  }

  const Launch launch_;
  std::map<std::pair<std::string, Precision>, std::vector<double>> shifts_;
};

// Returns the line of `text` that starts with `prefix`, without a final comma.
absl::StatusOr<std::string> OldRow(std::string_view text,
                                   std::string_view prefix) {
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (line.starts_with(prefix))
      return std::string(absl::StripSuffix(line, ","));
  }
  return absl::NotFoundError(absl::StrCat("there is no row for ", prefix));
}

absl::Status MakeMatrix(const std::string& subject, const std::string& folder,
                        const std::set<std::string>& only) {
  const std::filesystem::path root =
      GetEnv({"BUILD_WORKSPACE_DIRECTORY"}).value_or(".");
  const std::filesystem::path matrix_file =
      root / "conformance/faults/matrix.json";
  const std::filesystem::path table_file = root / "docs/faults.md";
  ABSL_ASSIGN_OR_RETURN(const std::string old_matrix, ReadFile(matrix_file));
  ABSL_ASSIGN_OR_RETURN(const std::string old_table, ReadFile(table_file));
  ABSL_ASSIGN_OR_RETURN(const Model model, OpenModel(folder));
  if (!only.empty() &&
      !absl::StrContains(old_matrix, BudgetsDigest(model.name)))
    return absl::InvalidArgumentError(
        "the budgets have changed, so all faults must be measured");
  MatrixMaker maker(
      {.program = {"faulty", {subject}}, .model = model, .threads = 2});
  for (const Precision precision : kBudgetedPrecisions) {
    if (const Cell cell = maker.Measure({{.name = "none"}}, precision);
        !cell.text.empty()) {
      return absl::InternalError(
          absl::StrCat("with no fault, ", Name(precision), " gives \"",
                       cell.text, "\" ", absl::StrJoin(cell.seen_by, ", ")));
    }
  }

  std::vector<std::string> lines;
  std::string table(kPreamble);
  ABSL_ASSIGN_OR_RETURN(const std::vector<Fault> faults, AllFaults());
  Progress progress("faults", static_cast<int>(faults.size()));
  for (const Fault& fault : faults) {
    progress.Step(fault.name);
    if (!only.empty() && !only.contains(fault.name)) {
      ABSL_ASSIGN_OR_RETURN(lines.emplace_back(),
                            OldRow(old_matrix, DumpJson(fault.name)));
      ABSL_ASSIGN_OR_RETURN(const std::string row,
                            OldRow(old_table, "| `" + fault.name + "`"));
      absl::StrAppend(&table, row, "\n");
      continue;
    }
    absl::StrAppend(&table, "| `", fault.name, "` | ",
                    absl::StrReplaceAll(fault.cause, {{"<", "&lt;"}}), " | `",
                    IdFor(fault.caught_by, model.name), "` | ",
                    fault.advice.empty() ? "" : "yes", " |");
    Json cells;
    for (const Precision precision : kBudgetedPrecisions) {
      const Cell cell = maker.Measure(fault, precision);
      cells[Name(precision)] = {{"seen_by", cell.seen_by}};
      if (cell.size) cells[Name(precision)]["size"] = *cell.size;
      absl::StrAppend(&table, " ", cell.text, " |");
    }
    table += "\n";
    lines.push_back(absl::StrCat(DumpJson(fault.name), ": ", DumpJson(cells)));
  }
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(
      matrix_file, absl::StrCat(R"({"budgets": ")", BudgetsDigest(model.name),
                                R"(", "faults": {)", "\n",
                                absl::StrJoin(lines, ",\n"), "\n}}\n")));
  return WriteFileAtomically(table_file, table);
}

}  // namespace
}  // namespace esmark::internal::conformance

int main(int argc, char** argv) {
  const absl::Status status =
      argc >= 3 ? esmark::internal::conformance::MakeMatrix(
                      argv[1], argv[2], {argv + 3, argv + argc})
                : absl::InvalidArgumentError("use `bazel run`");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
