// The program as users run it: exit codes, messages and files.

#include <map>
#include <string>

#include "absl/status/status_matchers.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "base/text/json.h"
#include "cli/testing.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "result/result_json.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST_F(CliTest, QualifiesAndVerifies) {
  ASSERT_EQ(Shell("esmark qualify $M --rounds 1 --commit abc --out r"), 0)
      << Read("stdout");
  EXPECT_THAT(Read("stdout"),
              AllOf(StartsWith("PASS"), HasSubstr("of the ceiling"),
                    HasSubstr("speed was not judged")));
  EXPECT_THAT(Read("r/junit.xml"), HasSubstr(R"(failures="0" errors="0")"));
  EXPECT_THAT(Read("r/report.html"), HasSubstr("throughput/esm2-8m/mixed"));
  const Result result = Must(ParseResult(Read("r/result.json")));
  EXPECT_EQ(result.commit, "abc");
  EXPECT_EQ(result.models.at(0).truth, "goldens");
  EXPECT_EQ(result.benchmarks.size(), 3);

  EXPECT_EQ(Shell("esmark verify r/result.json"), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("cannot prove its timings"));
  EXPECT_EQ(Shell("mkdir all; cp -r r all/a; cp -r r all/b; esmark verify all"),
            0);
  EXPECT_EQ(Shell("sed -i 's/1.8e-05/1.8e-03/' r/result.json; esmark verify r"),
            1);
  EXPECT_THAT(Read("stdout"), StartsWith("REJECTED"));
}

TEST_F(CliTest, InspectsAModelAndRefusesWhatCannotWork) {
  const std::string sim = " $SIM";
  ASSERT_EQ(
      Shell("esmark inspect $ROOT/../esm2_8m --json --model-parallel" + sim), 0)
      << Read("stderr");
  const Json json = Must(ParseJson(Read("stdout")));
  EXPECT_EQ(json["family"], "esm");
  EXPECT_EQ(json["parallelizable"], true);
  EXPECT_EQ(json["devices"], Json({"sim:0", "sim:1", "sim:2", "sim:3"}));
  EXPECT_THAT(json["unused"],
              testing::Contains("esm.embeddings.position_embeddings.weight"));
  EXPECT_EQ(Read("stderr"), "");

  const std::string classifier =
      "esmark inspect $M --architecture EsmForTokenClassification --labels 010";
  EXPECT_EQ(Shell(classifier), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("classifier.weight: it is missing"));
  EXPECT_EQ(Shell(classifier + " --init-missing 0"), 0);
  EXPECT_THAT(Read("stdout"),
              HasSubstr("seeded    cpu     classifier.weight [10, 320]"));

  EXPECT_EQ(Shell("esmark inspect $M --device-map disk"), 2);
  EXPECT_EQ(Shell("esmark inspect $M --device cuda --model-parallel"), 2);
  EXPECT_EQ(Shell("esmark inspect $M --device-map sim:4" + sim), 3);
  EXPECT_EQ(
      Shell("esmark conform $M --device-map '{\"esm\": \"cpu\"}' --out r"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("does not cover lm_head"));
  // A subject that would ignore the device map must not pass.
  EXPECT_EQ(Shell("esmark conform $M --device-map cpu --subject \"$FAULTY "
                  "none\" --out r"),
            3);
}

TEST_F(CliTest, AFailureIsDiagnosedAndCanBeWaived) {
  const std::string run =
      "esmark conform $M --subject \"$FAULTY tiny-epsilon\" --filter "
      "'parity/*/layers' --out r";
  EXPECT_EQ(Shell(run), 1);
  EXPECT_THAT(Read("stdout"), AllOf(HasSubstr("diverges at layer 1"),
                                    HasSubstr("epsilon is too small")));
  EXPECT_THAT(Read("r/report.html"), HasSubstr("Error by layer and position"));

  ABSL_ASSERT_OK(
      WriteFileAtomically(folder_.path() / "w.toml",
                          "[[waiver]]\nid = 'parity/esm2-8m/layers'\nreason = "
                          "'Known'\nexpires = 2999-01-01"));
  // Its only case is waived, so the run has checked nothing.
  EXPECT_EQ(Shell(run + " --waivers w.toml"), 3);
  EXPECT_THAT(Read("stdout"), HasSubstr("0 passed, 0 failed, 1 waived"));
}

TEST_F(CliTest, WhatCouldNotRunIsIncomplete) {
  EXPECT_EQ(Shell("mkdir esm2-8m; esmark qualify --out r"), 3);
  EXPECT_THAT(Read("stdout"),
              AllOf(StartsWith("INCOMPLETE"), HasSubstr("HF_HUB_OFFLINE")));
  EXPECT_EQ(Shell("esmark verify r"), 3);
  EXPECT_EQ(Shell("esmark qualify $M --device cuda:99"), 3);
  EXPECT_THAT(Read("stdout"), HasSubstr("no device cuda:99"));
  EXPECT_EQ(Shell("esmark conform $M --filter nothing"), 3);
  EXPECT_EQ(Shell("esmark fetch esm2-8m"), 3);
}

TEST_F(CliTest, ASubjectThatRefusesToLoadIsExcusedNothing) {
  Write(
      "refuse.sh",
      R"(sed -u 1q | sed -E 's/.*"id":([0-9]+).*/{"id":\1,"ok":false,"error":"no","unsupported":true}/')");
  const std::string absent = " 'cmd:sh refuse.sh'";
  EXPECT_EQ(Shell("esmark bench $M --filter 'tokenizer/*' --rounds 1 --out r "
                  "--vs" +
                  absent),
            3);
  EXPECT_EQ(Shell("esmark verify r"), 3);
  EXPECT_EQ(Shell("esmark conform $M --out r --subject" + absent), 3);
  const Result result = ResultIn("r");
  for (const CaseRecord& record : result.cases)
    EXPECT_TRUE(record.required) << record.id;
}

TEST_F(CliTest, AServerThatIsHeldToAnotherPrecisionSaysSo) {
  EXPECT_EQ(Shell("esmark conform $M --filter tokenizer/rules --subject "
                  "'cmd:esmark serve --precision bf16'"),
            0);
  EXPECT_THAT(Read("stdout"), HasSubstr("says that it ran bf16"));
}

TEST_F(CliTest, AnExampleInTheHelpIsOneLine) {
  EXPECT_EQ(Shell("esmark score --help | tail -n 2"), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("DMS_score -o scored.csv"));
}

TEST_F(CliTest, BadInputIsNamedAndWritesNothing) {
  TinyModel broken;
  broken.tensors.erase("lm_head.bias");
  const std::map<std::string, std::string> causes = {
      {"--model esm2-9m", "esm2-9m"},
      {"--model " + broken.Save(), "lm_head.bias"},
      {"$M --precision int4", "int4"},
      {"$M --threads 0", "--threads"},
      {"$M --device abacus", "abacus"},
      {"$M --isa mmx", "mmx"},
      {"$M --isa avx-2 --subject cmd:true", "avx-2"},
      {"$M --subject tensorflow", "openvino"},
      {"$M --subject cmd:/no/such", "/no/such"},
      {"$M --waivers absent", "absent"}};
  for (const auto& [flags, cause] : causes) {
    EXPECT_EQ(Shell("esmark qualify --out r " + flags), 2) << flags;
    EXPECT_THAT(Read("stderr"), HasSubstr(cause));
    EXPECT_FALSE(Exists("r"));
  }
  EXPECT_EQ(Shell("mkdir m; ln -s $ROOT/../esm2_8m/model.safetensors m; "
                  "sed s/1e-05/1e-12/ $ROOT/../esm2_8m/config.json "
                  ">m/config.json; esmark conform --model m"),
            2);
  EXPECT_THAT(Read("stderr"), HasSubstr("config.json does not fit"));
  EXPECT_EQ(Shell("esmark"), 2);
  EXPECT_EQ(Shell("esmark verify absent"), 2);
  EXPECT_EQ(Shell("esmark qualify $M --out /dev/null/r"), 4);
}

TEST_F(CliTest, OtherSpellingsOfTheDefaultsGiveTheSameRun) {
  const std::string list = "esmark bench --threads 2 --list ";
  EXPECT_EQ(Shell(list + ">plain && test -s plain && " + list +
                  "--device CPU:0 | cmp - plain"),
            0);
  ASSERT_EQ(Shell("esmark conform $M --filter tokenizer/rules --subject esmark "
                  "--device cpu:0 --out r"),
            0);
  EXPECT_EQ(ResultIn("r").settings.backend, "fast");
  EXPECT_EQ(ResultIn("r").settings.device, "cpu");
}

TEST_F(CliTest, AnotherSubjectIsNotForcedOntoInstructionsThatAreAbsent) {
  Write("spy.sh", "env >seen; exec esmark serve");
  const std::string conform =
      "esmark conform $M --filter tokenizer/rules --isa ";
  for (const std::string isa : {"baseline", "avx512"}) {
    const bool present = Shell(conform + isa) == 0;
    ASSERT_EQ(Shell(conform + isa + " --subject 'cmd:sh spy.sh'"), 0) << isa;
    EXPECT_EQ(Shell("grep -q ONEDNN_MAX_CPU_ISA seen"), 0);
    EXPECT_EQ(Shell("grep -q ATEN_CPU_CAPABILITY seen") == 0, present) << isa;
  }
}

TEST_F(CliTest, AnUnreadableBundleHidesNoRejection) {
  ASSERT_EQ(Shell("esmark conform $M --filter tokenizer/rules --out all/b"), 0);
  Write("all/a/result.json", "{");
  EXPECT_EQ(Shell("esmark verify all"), 2);
  Result edited = ResultIn("all/b");
  edited.verdict = Verdict::kFail;
  Write("all/b/result.json", SerializeResult(edited));
  EXPECT_EQ(Shell("esmark verify all"), 1);
  EXPECT_THAT(Read("stderr"), HasSubstr("all/a/result.json"));
}

TEST_F(CliTest, AModelWithoutGoldensIsJudgedByTheReferenceAndSaysSo) {
  const TinyModel model;
  ASSERT_EQ(Shell("esmark conform --out r --model " + model.Save()), 0)
      << Read("stdout");
  EXPECT_THAT(Read("stdout"), HasSubstr("has no goldens"));
  EXPECT_EQ(Shell("esmark verify r"), 0);
  EXPECT_EQ(Shell("esmark conform --subject \"$FAULTY tanh-gelu\" --model " +
                  model.Save()),
            1);
  EXPECT_THAT(Read("stdout"), HasSubstr("(tanh-gelu)"));
}

TEST_F(CliTest, BelowFp32TheVerdictListsWhatItCouldNotSee) {
  EXPECT_EQ(Shell("esmark conform $M --precision bf16 --filter 'mask/*'"), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("might not have shown in bf16"));
}

TEST_F(CliTest, AnInterruptKeepsTheRecordsAndLeavesNoChild) {
  EXPECT_EQ(Shell("esmark conform $M --out r --subject 'cmd:sh -c \"echo $$ "
                  ">pid; kill -TERM $PPID; sleep 100\"'"),
            3);
  EXPECT_THAT(Read("r/result.json"), HasSubstr("interrupted"));
  EXPECT_NE(Shell("kill -0 $(cat pid)"), 0);
}

TEST_F(CliTest, ACrashShowsTheSubjectsLastWords) {
  EXPECT_EQ(Shell("esmark conform $M --subject 'cmd:sh -c \"echo No GPU >&2; "
                  "exit 1\"'"),
            1);
  EXPECT_THAT(Read("stdout"), HasSubstr("its log ends: No GPU"));
}

TEST_F(CliTest, AnOldVerdictSurvivesBadInputButNotAKilledRun) {
  const std::string run = "esmark conform $M --filter tokenizer/rules --out r ";
  ASSERT_EQ(Shell(run), 0);
  EXPECT_EQ(Shell(run + "--device abacus"), 2);
  EXPECT_TRUE(Exists("r/result.json"));
  Shell(
      run +
      R"(--subject "cmd:sh -c 'sed -u 1q | esmark serve; read x; kill -KILL \$PPID'")");
  EXPECT_FALSE(Exists("r/result.json"));
}

TEST_F(CliTest, PathsAreTheCallersUnderBazelRun) {
  EXPECT_EQ(
      Shell(
          "mkdir caller; BUILD_WORKING_DIRECTORY=$PWD/caller esmark conform $M "
          "--filter tokenizer/rules --out r"),
      0);
  EXPECT_TRUE(Exists("caller/r/result.json"));
}

TEST_F(CliTest, ListsWithoutWeightsAndTakesAnIdAsAFilter) {
  EXPECT_EQ(Shell("esmark bench --list --filter throughput/esm2-650m/mixed"),
            0);
  EXPECT_EQ(Read("stdout"), "throughput/esm2-650m/mixed\n");
}

}  // namespace

}  // namespace esmark::internal::cli
