#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::SizeIs;

class HardeningTest : public CliTest {
 protected:
  HardeningTest() { Write("in.fasta", ">a\nMKTAYIAKQR\n"); }

  std::string Files() {
    Shell("echo *");
    return Read("stdout");
  }
};

TEST_F(HardeningTest, InputPastALimitIsRefusedUnderAMemoryCap) {
  // These are sparse files, so they take no disk space.
  ASSERT_EQ(
      Shell("truncate -s 8G huge.json; printf '>a\\n' >line.fasta; truncate -s "
            "8G line.fasta; "
            "mkdir header config; cp $ROOT/../esm2_8m/config.json header; cp "
            "huge.json config/config.json; "
            "printf '\\0\\0\\0\\20\\0\\0\\0\\0{' >header/model.safetensors; "
            "truncate -s 8G header/model.safetensors"),
      0);
  Write("deep.json", std::string(1 << 20, '['));
  Write("long.fasta", ">a\n" + std::string(1'000'001, 'K'));
  Write("tokens.fasta", ">a\n" + std::string(70'000, 'K'));
  Write("id.fasta", ">" + std::string(5000, 'a') + "\nK");
  Write("dots.toml", "a" + std::string(300, '.'));
  Write("nested.toml", "a = " + std::string(1000, '['));
  Write("wide.csv", "mutant,x\nK2R" + std::string(70'000, ','));
  for (const auto& [command, limit] : {
           std::pair("inspect header", "100 MB"),
           {"inspect config", "16777216"},
           {"inspect $ROOT/../esm2_8m --device-map huge.json", "16777216"},
           {"verify huge.json", "268435456"},
           {"compare deep.json deep.json", "64 deep"},
           {"conform $M --waivers huge.json", "1048576"},
           {"conform $M --waivers dots.toml", "256"},
           {"conform $M --waivers nested.toml", "depth of 8"},
           {"embed line.fasta $M -o out.h5", "67108864"},
           {"embed long.fasta $M -o out.h5", "1000000"},
           {"embed tokens.fasta $M -o out.h5", "65534"},
           {"contacts tokens.fasta $M -o out.h5", "8192"},
           {"embed id.fasta $M -o out.h5", "4096"},
           {"score in.fasta $M --variants huge.json -o out.csv", "1073741824"},
           {"score in.fasta $M --variants wide.csv -o out.csv", "65536"},
       }) {
    EXPECT_EQ(Shell(absl::StrCat(CapMemory(4), "esmark ", command)), 2)
        << command;
    EXPECT_THAT(Read("stderr"), HasSubstr(limit)) << command;
  }
#ifndef __SANITIZE_ADDRESS__
  // Some schedulers cap the address space, which a mapped file counts toward.
  EXPECT_EQ(Shell("ulimit -v 4194304; esmark inspect header"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("no room for its 8 GiB"));
#endif
}

TEST_F(HardeningTest, AFailedWriteLeavesTheOldFileAndNoDraft) {
  ASSERT_EQ(Shell("esmark conform $M --filter tokenizer/rules --out r && "
                  "esmark embed in.fasta $M -o part.h5"),
            0);
  const std::string names[] = {"old.csv", "old.html", "old.h5",
                               "old.safetensors"};
  for (const std::string& name : names) Write(name, "old");
  const std::string before = Files();
  for (const std::string command :
       {"score in.fasta $M -o old.csv", "report r -o old.html",
        "merge part.h5 -o old.h5", "merge part.h5 -o old.safetensors"}) {
    // Limit files to 1,024 bytes, to simulate a full disk. With a lower limit,
    // OpenMP would leave an empty file behind, which crashes other programs.
    EXPECT_EQ(Shell("ulimit -f 2; esmark " + command), 4) << command;
    EXPECT_THAT(Read("stderr"), HasSubstr("File too large")) << command;
    EXPECT_EQ(Files(), before) << command;
  }
  for (const std::string& name : names) EXPECT_EQ(Read(name), "old");

  EXPECT_EQ(
      Shell(
          "ulimit -f 2; esmark conform $M --filter tokenizer/rules --out full"),
      4);
  EXPECT_EQ(Shell("rmdir full"), 0) << "a part of the bundle was left";
}

TEST_F(HardeningTest, AnOpenMpRegistrationThatWasLeftEmptyDoesNoHarm) {
  if (!std::filesystem::exists("/dev/shm")) GTEST_SKIP();
  EXPECT_EQ(Shell("M=$M sh -c ': >/dev/shm/__KMP_REGISTERED_LIB_$$_$(id -u); "
                  "exec esmark embed in.fasta $M -o out.h5'"),
            0);
}

// Not even root can add a file to /proc.
TEST_F(HardeningTest, AFolderThatCannotBeWrittenIsNamed) {
  if (!std::filesystem::exists("/proc/self")) GTEST_SKIP();
  for (const std::string command :
       {"embed in.fasta $M -o /proc/x.h5", "score in.fasta $M -o /proc/x.csv",
        "contacts in.fasta $M -o /proc/x.html",
        "conform $M --filter tokenizer/rules --out /proc/x"}) {
    EXPECT_EQ(Shell("esmark " + command), 4) << command;
    EXPECT_THAT(Read("stderr"), HasSubstr("cannot write /proc/x")) << command;
  }
}

TEST_F(HardeningTest, AClosedPipeLosesNoResultAndLeavesNoChild) {
  // The pipe's reader exits before esmark starts.
  const std::string closed =
      "mkfifo pipe; true <pipe & exec 3>pipe; wait; rm pipe; ";
  EXPECT_EQ(
      Shell(closed +
            "esmark conform $M --filter tokenizer/rules --out r --subject "
            "'cmd:sh -c \"echo $$ >pid; exec esmark serve\"' >&3 2>&3"),
      4);
  EXPECT_EQ(Shell("esmark verify r"), 0);
  EXPECT_NE(Shell("kill -0 $(cat pid)"), 0);
  EXPECT_EQ(Shell(closed + "esmark score in.fasta $M -o - >&3"), 4);
  EXPECT_THAT(Read("stderr"), HasSubstr("standard output"));
  EXPECT_EQ(Shell(closed + "esmark --version >&3"), 4);
}

TEST_F(HardeningTest, CtrlCEndsAJobWithoutOutput) {
  Write("long.fasta", ">a\n" + std::string(1000, 'K'));
  const std::string before = Files();
  EXPECT_EQ(Shell("esmark score long.fasta $M -o out.csv & "
                  "while [ ! -e out.csv.draft ] && kill -0 $!; do sleep 0.01; "
                  "done; kill -INT $!; wait $!"),
            3);
  EXPECT_THAT(Read("stderr"), HasSubstr("interrupted"));
  EXPECT_EQ(Files(), before);
}

TEST_F(HardeningTest, CtrlCKeepsTheRecordsOfAQualification) {
  EXPECT_EQ(Shell("esmark qualify $M --out r 2>log & "
                  "while ! grep -q 'conformance 3/' log && kill -0 $!; do "
                  "sleep 0.01; done; kill -INT $!; wait $!"),
            3);
  const Result result = ResultIn("r");
  EXPECT_EQ(result.verdict, Verdict::kIncomplete);
  EXPECT_EQ(result.cases.front().status, CaseStatus::kPass);
  EXPECT_EQ(Shell("esmark verify r"), 3);
}

TEST_F(HardeningTest, UnderNohupAJobOutlivesItsTerminal) {
  EXPECT_EQ(
      Shell("mkfifo in; nohup esmark embed in $M -o out.h5 & "
            "exec 3>in; kill -HUP $!; cat in.fasta >&3; exec 3>&-; wait $!"),
      0);
  EXPECT_TRUE(Exists("out.h5"));
}

TEST_F(HardeningTest, EveryCommandsHelpHasAnExampleAndExitCodesButNoTypes) {
  ASSERT_EQ(Shell("esmark --help | sed -n 's/^  "
                  "\\([a-z][a-z]*\\) .*/\\1/p'"),
            0);
  const std::vector<std::string> commands =
      absl::StrSplit(Read("stdout"), '\n', absl::SkipEmpty());
  EXPECT_THAT(commands, SizeIs(17));
  for (const std::string& command : commands) {
    ASSERT_EQ(Shell("esmark " + command + " --help"), 0);
    EXPECT_THAT(Read("stdout"), ContainsRegex("Example.*esmark " + command));
    EXPECT_THAT(Read("stdout"), ContainsRegex("Common flags:.*Exit codes:"));
    EXPECT_THAT(Read("stdout"),
                testing::Not(ContainsRegex("TEXT|INT|FLOAT|:DIR|Excludes")));
  }
}

TEST_F(HardeningTest, ATypingErrorGetsASuggestion) {
  for (const auto& [typed, advice] :
       {std::pair("qualfiy", "no command qualfiy. Did you mean qualify?"),
        {"benchmark --list", "Did you mean bench?"},
        {"EMBED", "Did you mean embed?"},
        {"bench --precison=bf16", "Did you mean --precision?"},
        {"embed x.fasta --otu y.npz", "Did you mean --out?"},
        {"xylophone", "no command xylophone.\nSee esmark --help"}}) {
    EXPECT_EQ(Shell(std::string("esmark ") + typed), 2);
    EXPECT_THAT(Read("stderr"), HasSubstr(advice));
  }
}

}  // namespace
}  // namespace esmark::internal::cli
