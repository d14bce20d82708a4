// Runs every conformance case as a GoogleTest test. With no flags, the cases
// run on each backend and on each instruction set of this machine. With flags,
// they run only on the subject that the flags select.

#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "base/process/environment.h"
#include "base/process/interrupt.h"
#include "conformance/diagnosis.h"
#include "conformance/registry.h"
#include "engine/kernels/cpu/isa.h"
#include "gtest/gtest.h"
#include "hw/machine.h"
#include "result/result_json.h"
#include "result/verdict.h"
#include "subject/options.h"

namespace esmark::internal::conformance {
namespace {

// Holds one session at a time, since a large model fills the memory.
class Sessions {
 public:
  Session& For(const Launch& launch) {
    if (current_ != &launch) {
      session_.reset();
      session_ = std::make_unique<Session>(launch, std::random_device()());
      current_ = &launch;
    }
    return *session_;
  }

 private:
  const Launch* current_ = nullptr;
  std::unique_ptr<Session> session_;
};

class CaseTest : public testing::Test {
 public:
  CaseTest(const Case& test, Session& session, Result& result)
      : test_(test), session_(session), result_(result) {}

  void TestBody() override {
    Evidence evidence;
    const CaseRecord record = RunCase(test_, session_, evidence);
    result_.cases.push_back(record);
    if (record.status == CaseStatus::kSkip && !record.required)
      GTEST_SKIP() << record.reason;
    EXPECT_EQ(Name(record.status), "pass")
        << record.reason << " (seed " << session_.seed() << ")";
    if (!record.failed() || test_.id != "parity/{model}/hidden") return;
    const Diagnosis diagnosis =
        Diagnose(session_, {{test_.id, {true, evidence}}});
    for (const Finding& finding : diagnosis.findings) {
      std::cout << finding.message << " " << finding.advice << "\n";
      result_.findings.push_back(finding);
    }
  }

 private:
  const Case& test_;
  Session& session_;
  Result& result_;
};

// Returns the options for each backend, instruction set and precision to test,
// keyed by the name of the test suite.
std::map<std::string, SubjectOptions> EveryBackend(SubjectOptions options) {
  std::map<std::string, SubjectOptions> all;
  (all["reference/fp32"] = options).engine.backend = "reference";
  for (const cpu::Isa& isa : cpu::AvailableIsas()) {
    options.engine.isa = isa.name;
    for (const Precision precision :
         {Precision::kFp32, Precision::kBf16, Precision::kInt8}) {
      // Skip int8 if it uses the same arithmetic as bf16, since meeting the
      // bf16 budget implies meeting the int8 one.
      if (precision == Precision::kInt8 && isa.int8 == isa.bf16) continue;
      options.engine.precision = precision;
      all[absl::StrCat(isa.name, "/", Name(precision))] = options;
    }
  }
  return all;
}

absl::StatusOr<std::map<std::string, Launch>> Launches(
    const std::map<std::string, SubjectOptions>& suites,
    const std::string& esmark) {
  ABSL_RETURN_IF_ERROR(SelectLibTorchOf(suites.begin()->second));
  ABSL_ASSIGN_OR_RETURN(const Model model,
                        OpenModelToTest(suites.begin()->second));
  std::map<std::string, Launch> launches;
  for (const auto& [name, options] : suites) {
    ABSL_ASSIGN_OR_RETURN(Program program,
                          FindProgram(options.subject, options, esmark));
    program.label = name;
    launches[name] = MakeLaunch(std::move(program), model, options);
  }
  return launches;
}

int Main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  CLI::App app("esmark's conformance cases");
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(
      "Example: ./bazelw test //conformance:esm2_8m_test "
      "--test_arg=--precision=bf16");
  SubjectOptions options;
  std::string esmark;
  AddSubjectFlags(app, options);
  app.add_option("--esmark", esmark, "The program that serves the engine")
      ->required();
  CLI11_PARSE(app, argc, argv);

  const bool chosen = std::ranges::any_of(
      std::array{"--subject", "--backend", "--precision", "--device", "--isa",
                 "--device-map", "--model-parallel"},
      [&](const char* flag) { return app.count(flag) > 0; });
  const auto launches =
      Launches(chosen ? std::map{std::pair(std::string("subject"), options)}
                      : EveryBackend(options),
               esmark);
  if (!launches.ok()) {
    std::cerr << launches.status().message() << "\n";
    return EXIT_FAILURE;
  }
  CatchInterrupts();
  Sessions sessions;
  Result result = {.command = "test", .machine = DescribeMachine()};
  for (const auto& [suite, launch] : *launches) {
    for (const Case& test : AllCases()) {
      if (!test.AppliesTo(launch.model.name)) continue;
      testing::RegisterTest(
          suite.c_str(), IdFor(test.id, launch.model.name).c_str(), nullptr,
          nullptr, __FILE__, __LINE__,
          [&] { return new CaseTest(test, sessions.For(launch), result); });
    }
  }
  const int failed = RUN_ALL_TESTS();
  if (GTEST_FLAG_GET(list_tests)) return failed;

  result.verdict = DeriveVerdict(result.cases);
  if (const auto folder = GetEnv({"TEST_UNDECLARED_OUTPUTS_DIR"})) {
    WriteFileAtomically(*folder + "/result.json", SerializeResult(result))
        .IgnoreError();
  }
  // GoogleTest passes if the filter matches no test, but the verdict does not.
  return result.verdict == Verdict::kPass ? failed : EXIT_FAILURE;
}

}  // namespace
}  // namespace esmark::internal::conformance

int main(int argc, char** argv) {
  return esmark::internal::conformance::Main(argc, argv);
}
