// Tests what a run records from NVML, using a fake NVIDIA driver. The subject
// computes on the CPU whichever device it is asked for.

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/testing.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::Pair;

class GpuHealthTest : public CliTest {
 protected:
  static constexpr char kOneCase[] = "conform --filter 'mask/*/one'";
  static constexpr char kOneBenchmark[] =
      "bench --filter 'latency/*/50' --rounds 1";

  void SetUp() override {
    ASSERT_EQ(Shell("mkdir driver && for name in cuda nvidia-ml; do ln -s "
                    "$ROOT/hw/gpu/fake_driver.so driver/lib$name.so.1; done"),
              0);
    Write("gpus/0", "clock 345\nuncorrected 0\n");
    Write("subject.sh", R"(
        while read -r request; do
          case $request in *'"run"'*) eval "$DURING" ;; esac
          printf '%s\n' "$request"
        done | esmark serve --device cpu)");
  }

  // Runs `command` on cuda:1. The GPU has only old errors, apart from what
  // `before` sets up. The shell line `during` runs at each request.
  int Run(const std::string& command, const std::string& during = "",
          const std::string& before = "") {
    Write("gpus/1",
          "clock 1410 max_clock 1980 memory_clock 2619 celsius 40\n"
          "milliwatts 90000 limit_milliwatts 700000 reasons 1 thermal_ns 5\n"
          "corrected 7 uncorrected 2 xid 79 compute_mode 0 processes 0\n" +
              before + "\n");
    return Shell(absl::StrCat(
        "LD_LIBRARY_PATH=$PWD/driver ESMARK_FAKE_GPUS=$PWD/gpus DURING='",
        during, "' esmark ", command,
        " --device cuda:1 --subject 'cmd:sh subject.sh' --out r --model ",
        folder_of_model_));
  }

  const TinyModel model_ = TinyModel(16, 1, 16, 1);
  const std::string folder_of_model_ = model_.Save();
};

TEST_F(GpuHealthTest, AHealthyGpuIsRecordedAndPasses) {
  ASSERT_EQ(Run(kOneBenchmark,
                "echo clock 1755 celsius 61 milliwatts 690000 reasons 4 "
                "corrected 8 xid 31 >>gpus/1; echo uncorrected 9 >>gpus/0"),
            0)
      << Read("stdout") << Read("stderr");
  EXPECT_THAT(
      Read("stdout"),
      AllOf(HasSubstr("cuda:1, Fake H100: up to 1755 of 1980 MHz, 690 of 700 "
                      "W, 61 °C; ECC errors: 1 corrected, 0 uncorrected; Xids: "
                      "31; clocks held down by power cap\n"),
            Not(HasSubstr("of the GPU"))));
  const Result result = ResultIn("r");
  EXPECT_EQ(result.gpus.at(0).pci_bus, "0000:08:00.0");
  EXPECT_EQ(result.gpus.at(0).compute_mode, "default");
  EXPECT_THAT(result.benchmarks.at(0).counters,
              IsSupersetOf({Pair("gpu_clock_mhz", 1755),
                            Pair("gpu_power_capped_share", 1)}));
  EXPECT_EQ(Shell("esmark verify r"), 0);
}

TEST_F(GpuHealthTest, AHardwareFaultFailsARunWhoseAnswersAreRight) {
  for (const auto& [fault, reason] :
       {std::pair("uncorrected 4", "2 uncorrected ECC errors"),
        {"xid 13 xid 48", "run: Xid 48\n"},
        {"lost 1", "stopped answering"}}) {
    EXPECT_EQ(Run(kOneCase, absl::StrCat("echo ", fault, " >>gpus/1")), 1);
    EXPECT_THAT(Read("stdout"),
                AllOf(HasSubstr("1 passed, 1 failed"),
                      HasSubstr("health/cuda:1"), HasSubstr(reason)));
  }
  EXPECT_EQ(Shell("esmark verify r"), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("Verified"));
  Result forged = ResultIn("r");
  forged.cases.pop_back();
  forged.verdict = Verdict::kPass;
  Write("r/result.json", SerializeResult(forged));
  EXPECT_EQ(Shell("esmark verify r"), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("health/cuda:1: it is missing"));
}

TEST_F(GpuHealthTest, HeatAndOtherProcessesMarkAFigure) {
  const auto marks = [&](const std::string& during, const std::string& before) {
    EXPECT_EQ(Run(kOneBenchmark, during, before), 0);
    return ResultIn("r").benchmarks.at(0).spoiled_by;
  };
  EXPECT_THAT(marks("", "reasons 32"), Contains(HasSubstr("thermal")));
  // It happens between two readings, so only the driver's total shows it.
  EXPECT_THAT(marks("echo thermal_ns $(wc -c <gpus/1)000000 >>gpus/1", ""),
              Contains(HasSubstr("thermal")));
  EXPECT_THAT(marks("", "reasons 128"), Contains(HasSubstr("slowdown")));
  EXPECT_THAT(marks("", "processes 1"), Contains(HasSubstr("another process")));
}

TEST_F(GpuHealthTest, AnExclusiveGpuRefusesOnlyVs) {
  EXPECT_EQ(Run("bench --vs esmark", "", "compute_mode 3"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("cuda:1 is in exclusive-process mode"));
  EXPECT_EQ(Run(kOneCase, "", "compute_mode 3"), 0);
}

TEST_F(GpuHealthTest, APassedHealthCheckAloneIsNoPass) {
  EXPECT_EQ(Run("conform --filter nothing"), 3);
}

TEST_F(GpuHealthTest, AGpuThatNvmlCannotSeeIsAWarning) {
  EXPECT_EQ(Shell(absl::StrCat("LD_LIBRARY_PATH=$PWD/driver esmark ", kOneCase,
                               " --device cuda --subject 'cmd:sh subject.sh' "
                               "--model ",
                               folder_of_model_)),
            0);
  EXPECT_THAT(Read("stdout"), HasSubstr("health was not recorded"));
}

// Each request takes 30 J and a third of a second, and has 20 times 252 tokens.
TEST_F(GpuHealthTest, EnergyIsThatOfTheTimedRounds) {
  ASSERT_EQ(
      Run("bench --filter 'batch/*/20' --rounds 4",
          "sleep 0.3; echo millijoules $((30000 * $(wc -l <gpus/1))) >>gpus/1",
          "millijoules 0"),
      0);
  const Result result = ResultIn("r");
  EXPECT_THAT(result.energy.domains, testing::Contains("cuda:1"));
  // The host's own counters may add to it.
  if (result.energy.domains.size() > 1) return;
  EXPECT_NEAR(result.benchmarks.at(0).counters.at("joules_per_million_tokens"),
              30e6 / (20 * 252), 0.01);
  EXPECT_THAT(Read("stdout"),
              AllOf(HasSubstr("5.95 k J for a million tokens"),
                    HasSubstr("of cuda:1, with their idle power of 0.00 W")));
}

}  // namespace
}  // namespace esmark::internal::cli
