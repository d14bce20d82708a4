#include "qualify/verify.h"

#include <string>

#include "absl/base/no_destructor.h"
#include "absl/status/status_matchers.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "conformance/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "qualify/caveats.h"
#include "qualify/run.h"

namespace esmark::internal::qualify {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Writes a real run to disk and reads it back. In that run, mask/*/one fails
// and mask/*/none passes.
Bundle Honest() {
  static const absl::NoDestructor bundle([] {
    const TempFolder folder = Must(TempFolder::Create());
    ABSL_EXPECT_OK(WriteBundle(
        Must(Run({.command = "conform",
                  .level = "quick",
                  .filters = {"mask/*one"},
                  .options = {.model = conformance::kWeights8m,
                              .subject = absl::StrCat(
                                  "cmd:", conformance::kFaultySubject,
                                  " ignored-mask-share")}})),
        folder.path()));
    return Must(ReadBundle(folder.path()));
  }());
  return *bundle;
}

class VerifyTest : public testing::Test {
 protected:
  void ExpectObjection(const std::string& text) {
    EXPECT_THAT(Must(Verify(bundle_)), Contains(HasSubstr(text)));
  }

  Bundle bundle_ = Honest();
  Result& result_ = bundle_.result;
  CaseRecord& passed_ = result_.cases.at(0);
  CaseRecord& failed_ = result_.cases.at(1);
};

TEST_F(VerifyTest, AcceptsAnHonestFailure) {
  EXPECT_EQ(passed_.status, CaseStatus::kPass);
  EXPECT_EQ(result_.verdict, Verdict::kFail);
  EXPECT_THAT(Must(Verify(bundle_)), IsEmpty());
}

TEST_F(VerifyTest, RejectsANewRunThatClaimsAnEarlierSuite) {
  result_.suite = "a363e4f81afa98ee";
  ExpectObjection("suite: it is not that of edition 4");
  result_.edition = 3;
  ExpectObjection("suite: it is older");
  // Results of edition 2 have no topology.
  result_.edition = 0;
  result_.suite = "d9682141d743eae2";
  ExpectObjection("suite: it is older");
}

TEST_F(VerifyTest, RefusesAnEditionThatItDoesNotKnow) {
  result_.edition = kEdition + 6;
  EXPECT_THAT(Verify(bundle_).status().message(), HasSubstr("upgrade"));
}

TEST_F(VerifyTest, RejectsAMissingCase) {
  result_.cases.pop_back();
  result_.verdict = Verdict::kPass;
  ExpectObjection("mask/esm2-8m/one: it is missing");
}

TEST_F(VerifyTest, RejectsAChangedStatusOrVerdict) {
  result_.verdict = Verdict::kPass;
  ExpectObjection("verdict: it says pass");
  failed_.status = CaseStatus::kPass;
  ExpectObjection("its evidence gives fail");
}

TEST_F(VerifyTest, RejectsAnEditedError) {
  passed_.checks[0].value *= 0.99;
  ExpectObjection("hidden/rms is given as");
}

TEST_F(VerifyTest, RejectsAWidenedBudget) {
  failed_.checks[0].limit = 1;
  ExpectObjection("the limit of hidden/rms");
}

TEST_F(VerifyTest, RejectsADroppedCheck) {
  failed_.checks.pop_back();
  ExpectObjection("not those of the case");
}

TEST_F(VerifyTest, RejectsAFailureHiddenAsASkipOrWithItsEvidenceGone) {
  bundle_.evidence.clear();
  failed_ = {.id = failed_.id, .subject = failed_.subject, .required = false};
  ExpectObjection("marked optional");
  ExpectObjection("none: it has no evidence");
}

TEST_F(VerifyTest, RejectsATruthOfTheBundlesOwn) {
  result_.models.at(0).weights_sha256 = "other";
  ExpectObjection("not its weights");
}

TEST_F(VerifyTest, RejectsAPinnedModelUnderAnotherName) {
  result_.models.at(0).name += " ";
  ExpectObjection("not its weights");
}

TEST_F(VerifyTest, RejectsAFailureFilteredOutAfterwards) {
  result_.settings.filters = {passed_.id};
  result_.cases.pop_back();
  result_.verdict = Verdict::kPass;
  ExpectObjection("belongs to no case");
}

TEST_F(VerifyTest, RejectsASkipOfWhatTheSubjectSupports) {
  result_.settings.filters = {"tokenizer/rules"};
  result_.cases = {
      {.id = "tokenizer/rules", .subject = passed_.subject, .required = false}};
  ExpectObjection("marked optional");
}

TEST_F(VerifyTest, RejectsAFilteredRunPassedOffAsAQualification) {
  result_.command = "qualify";
  ExpectObjection("parity/esm2-8m/logits: it is missing");
}

TEST_F(VerifyTest, RejectsFiguresWithoutCheckedAnswers) {
  result_.benchmarks.push_back({.id = "throughput/esm2-8m/mixed"});
  ExpectObjection("without checked answers");
}

TEST_F(VerifyTest, AcceptsAWaiverOnlyIfItWasInForce) {
  failed_.status = CaseStatus::kWaived;
  result_.verdict = Verdict::kPass;
  result_.waivers = {{failed_.id, "Known.", "2020-01-01"}};
  ExpectObjection("no waiver in force");
  result_.waivers[0].expires = result_.started.substr(0, 10);
  EXPECT_THAT(Must(Verify(bundle_)), IsEmpty());
}

TEST(CaveatsTest, NameTheKernelsThatFailedTheirSelfCheck) {
  Result result = {.subjects = {{.notes = {{"wrong_kernels", "amx"}}}}};
  DeriveCaveats(result);
  DeriveCaveats(result);
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_THAT(result.findings[0].message, testing::HasSubstr("amx"));
}

}  // namespace

}  // namespace esmark::internal::qualify
