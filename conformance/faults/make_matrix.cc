// Runs every case against every planted fault in every precision, and rewrites
// conformance/faults/matrix.json and docs/faults.md.
//
// Usage: make_matrix FAULTY_SUBJECT MODEL_FOLDER, under `bazel run`.

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/files/file.h"
#include "base/process/environment.h"
#include "base/terminal/progress.h"
#include "base/text/json.h"
#include "conformance/faults/planting.h"
#include "conformance/registry.h"

namespace esmark {
namespace {

constexpr std::array kPrecisions = {Precision::kFp32, Precision::kFp16,
                                    Precision::kBf16, Precision::kInt8};

constexpr std::string_view kPreamble = R"(# Planted faults

<!-- Written by `./bazelw run //conformance/faults:make_matrix`. -->

Each fault is planted in the reference backend, and every case is run against it
with ESM-2 8M. A cell gives the number of cases that fail.

- **blind**: no case sees the fault at that precision.
- **inside only**: only cases that need `layers` or `operators` see it, so it can
  hide in a subject that supports neither.
- A fault marked "yes" under Named is recognised by the diagnosis.

Precisions below fp32 are simulated by rounding. With no fault planted, every case
passes in all four. To try one:

    ./bazelw build //:esmark //conformance/faults:faulty_subject
    bazel-bin/esmark conform --subject 'cmd:bazel-bin/conformance/faults/faulty_subject tanh-gelu'

| Fault | What is wrong | Case that CI runs | Named | fp32 | fp16 | bf16 | int8 |
|---|---|---|---|---|---|---|---|
)";

std::vector<std::string> FailingCases(Launch launch, const std::string& fault,
                                      Precision precision) {
  launch.program.command.push_back(fault);
  launch.precision = precision;
  Session session(std::move(launch), /*seed=*/1);
  std::vector<std::string> failing;
  for (const Case& test : AllCases()) {
    // The table is of level quick.
    if (!test.AppliesTo(session.launch().model.name) ||
        test.id.starts_with("cores/"))
      continue;
    Evidence evidence;
    const CaseRecord record = RunCase(test, session, evidence);
    if (record.required && record.status != CaseStatus::kPass)
      failing.push_back(test.id);
  }
  return failing;
}

std::string Cell(const std::vector<std::string>& failing) {
  if (failing.empty()) return "**blind**";
  const bool inside = std::ranges::all_of(failing, [](const std::string& id) {
    return FindCase(id)->needs == Capability::kLayers ||
           FindCase(id)->needs == Capability::kOperators;
  });
  return absl::StrCat(failing.size(), inside ? ", **inside only**" : "");
}

absl::Status MakeMatrix(const std::string& subject, const std::string& folder) {
  ABSL_ASSIGN_OR_RETURN(const Model model, OpenModel(folder));
  const Launch launch = {
      .program = {"faulty", {subject}}, .model = model, .threads = 2};
  for (const Precision precision : kPrecisions) {
    if (const auto failing = FailingCases(launch, "none", precision);
        !failing.empty()) {
      return absl::InternalError(absl::StrCat("with no fault, ",
                                              Name(precision), " fails ",
                                              absl::StrJoin(failing, ", ")));
    }
  }
  std::vector<std::string> lines;
  std::string table(kPreamble);
  ABSL_ASSIGN_OR_RETURN(const std::vector<Fault> faults, AllFaults());
  Progress progress("faults", static_cast<int>(faults.size()));
  for (const Fault& fault : faults) {
    progress.Step(fault.name);
    absl::StrAppend(&table, "| `", fault.name, "` | ",
                    absl::StrReplaceAll(fault.cause, {{"<", "&lt;"}}), " | `",
                    IdFor(fault.caught_by, model.name), "` | ",
                    fault.advice.empty() ? "" : "yes", " |");
    Json catchers;
    for (const Precision precision : kPrecisions) {
      const std::vector<std::string> failing =
          FailingCases(launch, fault.name, precision);
      catchers[Name(precision)] = failing;
      absl::StrAppend(&table, " ", Cell(failing), " |");
    }
    table += "\n";
    lines.push_back(
        absl::StrCat(DumpJson(fault.name), ": ", DumpJson(catchers)));
  }
  const std::filesystem::path root =
      GetEnv({"BUILD_WORKSPACE_DIRECTORY"}).value_or(".");
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(
      root / "conformance/faults/matrix.json",
      absl::StrCat("{\n", absl::StrJoin(lines, ",\n"), "\n}\n")));
  return WriteFileAtomically(root / "docs/faults.md", table);
}

}  // namespace
}  // namespace esmark

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 3 ? esmark::MakeMatrix(argv[1], argv[2])
                : absl::InvalidArgumentError("use `bazel run`");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
