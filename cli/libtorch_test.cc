// The program without a LibTorch, or with one that it has no module for.

#include <string>

#include "base/process/system.h"
#include "cli/testing.h"
#include "engine/module/loader.h"
#include "engine/module/module_files.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Imitates the slim archive with a copy of the program in bin/ and an empty
// lib/esmark. The Python that it falls back on has no torch.
class WithoutLibTorchTest : public CliTest {
 protected:
  void SetUp() override {
    Write("protein.fasta", ">one\nMKTAYIAKQRQISFVKSHFSRQ\n");
    Write("python", "#!/bin/sh\necho torch:\n");
    ASSERT_EQ(Shell("mkdir -p bin lib/esmark && cp $ROOT/esmark bin && "
                    "chmod +x python"),
              0);
  }

  int Slim(const std::string& arguments) {
    return Shell("ESMARK_PYTHON=$PWD/python bin/esmark " + arguments);
  }
};

TEST_F(WithoutLibTorchTest, TheProteinCommandsWork) {
  Write("variants.txt", "mutant\nK2R\n");
  EXPECT_EQ(Slim("embed protein.fasta $M -o slim.safetensors"), 0);
  EXPECT_EQ(Slim("contacts protein.fasta $M -o contacts.safetensors"), 0);
  EXPECT_EQ(
      Slim("score protein.fasta --variants variants.txt $M -o scores.csv"), 0);
  EXPECT_EQ(Slim("inspect $M --architecture EsmForTokenClassification "
                 "--init-missing 1 --device-map auto"),
            0);
  ASSERT_EQ(Shell("esmark embed protein.fasta $M -o full.safetensors"), 0);
  EXPECT_EQ(Read("slim.safetensors"), Read("full.safetensors"));
}

TEST_F(WithoutLibTorchTest, WhatNeedsItIsIncompleteAndSaysWhatToInstall) {
  const auto advises =
      AllOf(HasSubstr("pip install 'torch=="), HasSubstr("--libtorch"));
  for (const std::string flag : {"--backend reference", "--device cuda",
                                 "--device-map cuda:0", "$SIM"}) {
    EXPECT_EQ(Slim("inspect $M " + flag), 3) << flag;
    EXPECT_THAT(Read("stderr"), advises) << flag;
  }
  EXPECT_EQ(Slim("conform $M --filter 'operator/*' --out out"), 3);
  EXPECT_THAT(Read("stdout"), advises);
  EXPECT_EQ(ResultIn("out").verdict, Verdict::kIncomplete);
  EXPECT_FALSE(ResultIn("out").software.contains("libtorch"));
  // A speed is not reported unless its answers could be checked.
  EXPECT_EQ(Slim("bench $M --filter 'latency/*/50' --rounds 1 --out out"), 3);
  EXPECT_EQ(Slim("conform $M --filter 'parity/*' --device all --out all"), 3);
  for (const std::string typo :
       {"--libtorch typo", "--device gpu", "--device-map atuo"})
    EXPECT_EQ(Slim("inspect $M " + typo), 2) << typo;
}

TEST_F(WithoutLibTorchTest, AReleaseWithoutAModuleSaysHowToBuildOne) {
  Write("future/lib/libtorch_cpu" + std::string(kSharedLibrarySuffix), "");
  Write("future/include/torch/headeronly/version.h",
        "#define TORCH_VERSION_MAJOR 9\n#define TORCH_VERSION_MINOR 8\n"
        "#define TORCH_VERSION_PATCH 7\n");
  EXPECT_EQ(Slim("inspect $M --backend reference --libtorch future"), 3);
  EXPECT_THAT(Read("stderr"), AllOf(HasSubstr("no module for its release 9.8"),
                                    HasSubstr("build //libtorch:module")));

  // Its devices must not be ignored silently, and a result must not record it
  // as the LibTorch in use.
  Write("future/lib/libtorch_hip" + std::string(kSharedLibrarySuffix), "");
  EXPECT_EQ(Slim("inspect $M --device-map auto --libtorch future"), 3);
  ASSERT_EQ(
      Slim("conform $M --filter 'mask/*/one' --libtorch future --out out"), 0);
  EXPECT_FALSE(ResultIn("out").software.contains("libtorch"));
  EXPECT_FALSE(ResultIn("out").subjects.front().software.contains("libtorch"));
}

TEST_F(WithoutLibTorchTest, ANamedLibTorchIsUsedAndRecorded) {
  const LibTorchInstallation& ours = *Must(SelectedLibTorch());
  const std::string flag = " --libtorch '" + ours.folder.string() + "'";
  ASSERT_EQ(Slim("conform $M --backend reference --filter 'operator/*/gelu' "
                 "--out out" +
                 flag),
            0);
  const Result result = ResultIn("out");
  EXPECT_EQ(result.software.at("libtorch"), ours.version);
  EXPECT_EQ(result.subjects.front().software.at("libtorch"), ours.version);

  // A module file takes precedence over the embedded module, so it must come
  // from this version of esmark.
  ASSERT_EQ(
      Shell("cp $ESMARK_PLUGIN lib/esmark/" + ModuleFileName(ours.release)), 0);
  EXPECT_EQ(Slim("inspect $M --backend reference" + flag), 3);
  EXPECT_THAT(Read("stderr"), HasSubstr("another version of esmark"));
}

TEST_F(CliTest, ACopyOfTheProgramKeepsItsLibTorchAndIgnoresNearbyModules) {
  Write("lib/esmark/" + ModuleFileName(EmbeddedModuleRelease()),
        "not a module");
  EXPECT_EQ(Shell("mkdir copy && cp $ROOT/esmark copy && "
                  "copy/esmark inspect $M --backend reference"),
            0);
}

#ifdef __linux__
TEST_F(CliTest, TheFastBackendNeverLoadsLibTorch) {
  const std::string inspect = "LD_DEBUG=files esmark inspect $M";
  ASSERT_EQ(Shell(inspect), 0);
  EXPECT_THAT(Read("stderr"), Not(HasSubstr("libtorch_cpu")));
  ASSERT_EQ(Shell(inspect + " --backend reference"), 0);
  EXPECT_THAT(Read("stderr"), HasSubstr("libtorch_cpu"));
}
#endif

}  // namespace
}  // namespace esmark::internal::cli
