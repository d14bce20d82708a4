// Tests devices, threads and faulty hardware through the command line. A tiny
// model is used wherever the weights do not matter.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "cli/testing.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hw/binding.h"
#include "hw/topology.h"

namespace esmark::internal::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class HardwareTest : public CliTest {
 protected:
  static bool HasTwoCores() { return CanBind() && UsableThreads() >= 2; }

  const TinyModel model_ = TinyModel(16, 1, 16, 1);
  const std::string tiny_ = " --model " + model_.Save() + " ";
};

TEST_F(HardwareTest, QualifiesOneExclusiveDeviceWithoutFp64AndTouchesNoOther) {
  ASSERT_EQ(Shell("mkdir locks; ESMARK_SIM_LOCKS=$PWD/locks "
                  "ESMARK_SIM_LACKS=fp64 esmark qualify $M $SIM --device sim:2 "
                  "--rounds 1 --out r"),
            0)
      << Read("stdout");
  EXPECT_TRUE(Exists("locks/2"));
  EXPECT_FALSE(Exists("locks/0"));
  EXPECT_THAT(
      Read("stdout"),
      AllOf(HasSubstr("(fast), fp32 on sim:2"), HasSubstr("0 failed\n"),
            HasSubstr("has no fp64"), HasSubstr("fall back to the CPU")));
  for (const char* note :
       {"tf32", "reduced_precision_reduction", "cudnn_attention"})
    EXPECT_EQ(ResultIn("r").subjects.at(0).notes.at(note), "off") << note;
  const Result result = ResultIn("r");
  const DeviceCeiling& ceiling = result.device_ceilings.at(0);
  EXPECT_GT(ceiling.memory_bytes_moved, 0);
  EXPECT_GT(ceiling.host_to_device_bytes, 0);
  const auto& counters = result.benchmarks.at(0).counters;
  EXPECT_DOUBLE_EQ(counters.at("ceiling_gflops") * 1e9,
                   ceiling.matmul_operations);
  EXPECT_GT(counters.at("share_of_ceiling"), 0);
  EXPECT_EQ(Shell("esmark verify r"), 0) << Read("stdout");
}

// Hosted Mac runners report MPS, and cannot allocate on it.
TEST_F(HardwareTest, ARunOnTheCpuLeavesABrokenAcceleratorAlone) {
  const std::string run =
      "ESMARK_SIM_LOCKS=/no/such esmark conform $SIM" + tiny_ + " --filter ";
  EXPECT_EQ(Shell(run + "family/bart"), 0) << Read("stdout");
  EXPECT_EQ(Shell(run + "map/split"), 3);
  EXPECT_THAT(Read("stdout"), HasSubstr("0 passed, 0 failed, 1 skipped"));
  EXPECT_EQ(Shell(run + "map/split --device sim"), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("busy or unavailable"));
}

TEST_F(HardwareTest, ADeviceThatLeavesItsWorkToTheCpuFails) {
  EXPECT_EQ(Shell("ESMARK_SIM_LACKS=kernels esmark conform $SIM --device sim "
                  "--filter device/no-cpu-fallback --out r" +
                  tiny_),
            1);
  EXPECT_THAT(Read("r/result.json"), HasSubstr("aten::addmm"));
  EXPECT_EQ(std::ranges::count(ResultIn("r").cases.at(0).checks, false,
                               &Check::passed),
            2);
}

TEST_F(HardwareTest, TheMatmulAddsTheResidualWhereTheDeviceCan) {
  for (const auto& [lacks, residual] :
       {std::pair("", "added by the matmul"), {"addmm", "added apart"}}) {
    EXPECT_EQ(
        Shell(absl::StrCat("ESMARK_SIM_LACKS=", lacks,
                           " esmark conform $M $SIM --device sim --out r "
                           "--precision bf16 --filter 'parity/*/layers'")),
        0)
        << Read("stdout");
    EXPECT_EQ(ResultIn("r").subjects.at(0).notes.at("residual"), residual);
  }
}

TEST_F(HardwareTest, OutOfMemoryAndAnAbsentDeviceAreRecords) {
  EXPECT_EQ(Shell("ESMARK_SIM_LACKS=memory esmark conform $M $SIM --device sim "
                  "--filter 'length/*/2*'"),
            1);
  EXPECT_THAT(Read("stdout"), AllOf(HasSubstr("1 passed, 1 failed"),
                                    HasSubstr("out of memory")));
  EXPECT_EQ(
      Shell("esmark conform --device cpu,mps:9 --filter 'mask/*/one' --out r" +
            tiny_),
      3);
  EXPECT_THAT(Read("stdout"), AllOf(HasSubstr("no device mps:9"),
                                    HasSubstr("cpu pass, mps:9 incomplete")));
}

TEST_F(HardwareTest, OneFlippedBitOnOneCoreFailsAndNamesIt) {
  if (!HasTwoCores()) GTEST_SKIP();
  const std::string run =
      "esmark conform --level standard --filter 'cores/*' --out r" + tiny_;
  EXPECT_EQ(Shell(run), 0) << Read("stdout");
  EXPECT_EQ(Shell(run + "--subject \"$SICK jitter 0\""), 0) << Read("stdout");
  EXPECT_THAT(Read("stdout"), HasSubstr("bits vary"));
  EXPECT_EQ(Shell(run + "--subject \"$SICK jitter 1\""), 1);
  EXPECT_EQ(Shell(run + "--subject \"$SICK bad-core 1\""), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("_on_cpu_"));
  EXPECT_EQ(Shell("esmark verify r"), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("Verified"));
}

TEST_F(HardwareTest, ASoakOfAllDevicesFindsTheOneWithAFlippedBit) {
  // Corrupt the sixth request of the soak's own process. The error is far too
  // small for any other case to fail.
  EXPECT_EQ(Shell("esmark qualify $SIM --device cpu,sim:3 --soak 0.1s --rounds "
                  "1 --subject \"$SICK flip 6 sim:3\" --out r" +
                  tiny_),
            1);
  const auto odd_outputs = [&](const std::string& folder) {
    const std::vector<Check> checks = ResultIn(folder).cases.back().checks;
    return std::ranges::find(checks, "outputs_with_other_bits", &Check::metric)
        ->value;
  };
  EXPECT_EQ(odd_outputs("r/cpu"), 0);
  EXPECT_EQ(odd_outputs("r/sim-3"), 1);
  EXPECT_EQ(Shell("esmark verify r"), 1);
  EXPECT_THAT(Read("stdout"), Not(HasSubstr("REJECTED")));
  EXPECT_EQ(
      Shell("esmark conform $SIM --device all --filter 'mask/*/one' --out all" +
            tiny_),
      0);
  EXPECT_THAT(
      Read("stdout"),
      HasSubstr("cpu pass, sim:0 pass, sim:1 pass, sim:2 pass, sim:3 pass"));
}

TEST_F(HardwareTest, AllDevicesAreIncompleteIfLibTorchCannotSeeAGpu) {
  const std::string sets =
      R"(os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1")";
  Write("machine.xml", absl::Substitute(
                           R"(<topology version="2.0"><object type="Machine" $0>
               <object type="NUMANode" $0/><object type="PU" $0/>
               <object type="PCIDev" pci_busid="0000:81:00.0" pci_type="0302 [10de:2330] [0000:0000] 00"/>
               </object></topology>)",
                           sets));
  const std::string run =
      "HWLOC_XMLFILE=machine.xml esmark conform --filter 'mask/*/one' --out r" +
      tiny_;
  EXPECT_EQ(Shell(run + "--device all"), 3);
  EXPECT_THAT(Read("stdout"), HasSubstr("cannot see 1 of this machine's"));
  EXPECT_EQ(Shell("esmark verify r"), 3);
  EXPECT_EQ(Shell("esmark fleet r"), 3);
  EXPECT_EQ(Shell(run + "--device cpu"), 0);
}

TEST_F(HardwareTest, WhereThreadsCannotBeBoundItContinuesAndSaysSo) {
  // hwloc does not bind threads when its topology is synthetic.
  const std::string imagined = "HWLOC_SYNTHETIC='core:2 pu:1' esmark ";
  EXPECT_EQ(
      Shell(imagined + "conform --level standard --filter 'cores/*'" + tiny_),
      0);
  EXPECT_EQ(
      Shell(imagined +
            "bench --filter 'scaling/*/engines/*' --rounds 1 --out r" + tiny_),
      0);
  EXPECT_THAT(Read("r/result.json"), HasSubstr("cannot-bind"));
}

TEST_F(HardwareTest, SweepsHaveEfficienciesAndChartsAndVerify) {
  if (!HasTwoCores()) GTEST_SKIP();
  ASSERT_EQ(Shell("esmark bench --threads 2 --filter 'scaling/*/threads/*' "
                  "--rounds 1 --out r" +
                  tiny_),
            0)
      << Read("stdout");
  EXPECT_THAT(ResultIn("r").benchmarks.at(1).counters,
              testing::IsSupersetOf({testing::Key("parallel_efficiency"),
                                     testing::Key("ceiling_efficiency"),
                                     testing::Key("steal_share")}));
  EXPECT_THAT(Read("r/report.html"),
              AllOf(HasSubstr("Scaling by threads"), HasSubstr("NUMA node 0")));
  EXPECT_EQ(Shell("esmark verify r"), 0);
  ASSERT_EQ(Shell("ESMARK_SIM_LOCKS=$PWD esmark bench $SIM --device sim "
                  "--filter 'scaling/*/devices/[12]' --rounds 1 --out r" +
                  tiny_),
            0)
      << Read("stdout");
  EXPECT_EQ(ResultIn("r").benchmarks.at(1).counters.at("workers"), 2);
  ASSERT_EQ(Shell("esmark bench --filter 'latency/*/tail' --rounds 1 --out r" +
                  tiny_),
            0);
  EXPECT_EQ(ResultIn("r").benchmarks.at(0).requests.size(), 1000);
  EXPECT_THAT(Read("stdout"), HasSubstr("p99"));
}

TEST_F(HardwareTest, OurThreadsAndWorkersKeepTheirCpusUnderABindingOpenMp) {
  if (!HasTwoCores()) GTEST_SKIP();
  ASSERT_EQ(Shell("OMP_PROC_BIND=true esmark bench --filter "
                  "'contention/*/pipeline/*' --rounds 1 --out r" +
                  tiny_),
            0)
      << Read("stdout");
  const Result result = ResultIn("r");
  EXPECT_EQ(result.benchmarks.at(0).counters.at("loader_cpus"),
            CpusOfThisThread().size());
  EXPECT_LT(result.benchmarks.at(1).counters.at("loader_cpus"),
            CpusOfThisThread().size());
  // The subject lists its threads' masks once it has loaded and run.
  Write("requests",
        R"({"op": "load"})"
        "\n"
        R"({"op": "run", "ids": [[0, 5, 2]], "want": ["mean"], "out": "o"})"
        "\n");
  ASSERT_EQ(
      Shell("mkfifo in out; OMP_PROC_BIND=true esmark serve $M <in >out & exec "
            "3>in 4<out; cat requests >&3; read a <&4; read b <&4; "
            "grep -h Cpus_allowed_list /proc/$!/task/$!/status /proc/$$/status "
            "| sort -u | wc -l; exec 3>&-; wait"),
      0);
  EXPECT_EQ(Read("stdout"), "1\n");
}

TEST_F(HardwareTest, UnderTasksetTheEngineTakesOneThread) {
  if (!HasTwoCores()) GTEST_SKIP();
  ASSERT_EQ(Shell(absl::StrCat("taskset -c ", *CpusOfThisThread().rbegin(),
                               " esmark conform --filter 'mask/*/one' --out r",
                               tiny_)),
            0);
  EXPECT_EQ(ResultIn("r").settings.threads, 1);
}

TEST_F(HardwareTest, TheDoctorWatchesACommandOrAProcess) {
  if (!HasTwoCores()) GTEST_SKIP();
  const std::string first =
      absl::StrCat("taskset -c ", *CpusOfThisThread().begin(), " sleep 2");
  const std::string last =
      absl::StrCat("taskset -c ", *CpusOfThisThread().rbegin(), " sleep 2");
  EXPECT_EQ(Shell("esmark doctor --json -- sh -c 'echo chatter; " + first +
                  " & " + last + "; wait'"),
            0);
  EXPECT_THAT(Read("stdout"),
              AllOf(testing::StartsWith("{"), HasSubstr("\"machine\""),
                    Not(HasSubstr("\"error\""))));
  EXPECT_EQ(Read("stderr"), "chatter\n");
  EXPECT_EQ(Shell("sh -c '" + first + " & " + first +
                  " & wait' & esmark doctor --pid $!"),
            1);
  EXPECT_THAT(Read("stdout"), AllOf(HasSubstr("worker-affinity: 2 workers"),
                                    HasSubstr("  fix ")));
  EXPECT_EQ(Shell("esmark doctor --for 1s -- sh -c 'for i in $(seq $(($(nproc) "
                  "* 2))); do yes >/dev/null & done; echo $! >pid; wait'"),
            1);
  EXPECT_THAT(Read("stdout"), HasSubstr("oversubscription"));
  EXPECT_NE(Shell("kill -0 $(cat pid)"), 0);
  EXPECT_EQ(Shell("OMP_PLACES=cores esmark doctor"), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("openmp-binding"));
  EXPECT_EQ(Shell("esmark doctor -- sh -c 'exit 7'"), 3);
  EXPECT_THAT(Read("stdout"), HasSubstr("exited with code 7"));
  EXPECT_EQ(Shell("esmark doctor -- /no/such"), 2);
  EXPECT_EQ(Shell("esmark doctor --pid 2147483647"), 2);
}

}  // namespace
}  // namespace esmark::internal::cli
