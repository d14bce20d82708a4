// Faults patched into transformers itself, which shares no code with the
// planted faults that the signatures come from. ESMARK_PYTHON must have
// transformers.

#include "conformance/diagnosis.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/process/environment.h"
#include "conformance/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "subject/client/program.h"

namespace esmark::internal::conformance {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

enum class ParityMust { kFail, kRun };

Diagnosis DiagnosePatched(const std::vector<std::string>& patches,
                          Precision precision = Precision::kFp32,
                          ParityMust parity = ParityMust::kFail) {
  const Program adapter = Must(FindProgram(
      "transformers", {.python = GetEnv({"ESMARK_PYTHON"}).value_or("python3")},
      ""));
  std::vector<std::string> command = {adapter.command[0],
                                      "conformance/patched_transformers.py",
                                      adapter.command[1]};
  command.insert(command.end(), patches.begin(), patches.end());
  Session session(LaunchOn8m(command, precision), /*seed=*/1);
  const std::string hidden = "parity/{model}/hidden";
  JudgedCases cases;
  for (const char* id :
       {hidden.c_str(), "parity/{model}/layers", "layers/{model}/local-error",
        "layers/{model}/heads"}) {
    const CaseRecord record = RunById(id, session, &cases[id].evidence);
    EXPECT_FALSE(record.checks.empty()) << record.reason;
    if (parity == ParityMust::kFail && id == hidden) {
      EXPECT_THAT(record.reason, HasSubstr("over its limit"));
    }
    cases[id].failed = record.failed();
  }
  return Diagnose(session, cases);
}

auto Says(const std::string& text) {
  return testing::Contains(Field(&Finding::message, HasSubstr(text)));
}

std::string TestName(const testing::TestParamInfo<std::string>& test) {
  return absl::StrReplaceAll(test.param, {{"-", "_"}});
}

class KnownFaultTest : public testing::TestWithParam<std::string> {};

TEST_P(KnownFaultTest, IsNamed) {
  EXPECT_THAT(DiagnosePatched({GetParam()}).faults, ElementsAre(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(, KnownFaultTest,
                         testing::Values("tanh-gelu", "tiny-epsilon",
                                         "recomputed-inv-freq",
                                         "unbiased-variance", "no-rescaling",
                                         "padded-dropout-length"),
                         TestName);

class UnknownFaultTest : public testing::TestWithParam<std::string> {};

TEST_P(UnknownFaultTest, IsCaughtAndLocatedButNotNamed) {
  const Diagnosis diagnosis = DiagnosePatched({GetParam()});
  EXPECT_THAT(diagnosis.faults, IsEmpty());
  EXPECT_THAT(diagnosis.findings, Says("Cannot tell"));
  EXPECT_THAT(diagnosis.findings,
              Says(absl::StrCat("at layer ",
                                GetParam().substr(GetParam().size() - 1))));
}

INSTANTIATE_TEST_SUITE_P(, UnknownFaultTest,
                         testing::Values("weak-output-in-2", "lost-bias-in-4",
                                         "tanh-gelu-only-in-3"),
                         TestName);

TEST(DiagnosisTest, NamesTwoFaultsAtOnce) {
  EXPECT_THAT(DiagnosePatched({"tanh-gelu", "recomputed-inv-freq"}).faults,
              UnorderedElementsAre("tanh-gelu", "recomputed-inv-freq"));
}

TEST(DiagnosisTest, NamesAGrossFaultInFp16AndBf16) {
  EXPECT_THAT(DiagnosePatched({"no-rescaling"}, Precision::kFp16).faults,
              ElementsAre("no-rescaling"));
  EXPECT_THAT(DiagnosePatched({"no-rescaling"}, Precision::kBf16).faults,
              ElementsAre("no-rescaling"));
}

TEST(DiagnosisTest, NamesSubtleFaultsInBf16AndNoneInAnHonestRun) {
  EXPECT_THAT(DiagnosePatched({}, Precision::kBf16, ParityMust::kRun).findings,
              IsEmpty());
  for (const char* fault : {"tanh-gelu", "unbiased-variance"}) {
    const Diagnosis diagnosis =
        DiagnosePatched({fault}, Precision::kBf16, ParityMust::kRun);
    EXPECT_THAT(diagnosis.faults, ElementsAre(fault));
    EXPECT_THAT(diagnosis.findings,
                ElementsAre(Field(&Finding::severity, Severity::kWarning)));
  }
}

}  // namespace

}  // namespace esmark::internal::conformance
