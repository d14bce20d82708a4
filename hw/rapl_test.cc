#include "hw/rapl.h"

#include <filesystem>
#include <fstream>
#include <string>

#include "base/files/file.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

class RaplTest : public testing::Test {
 protected:
  void SetZone(const std::string& zone, const std::string& name,
               const std::string& microjoules) {
    const std::filesystem::path folder = root_.path() / zone;
    ASSERT_TRUE(CreateFolder(folder).ok());
    std::ofstream(folder / "name") << name << "\n";
    std::ofstream(folder / "max_energy_range_uj") << "65536000000\n";
    std::ofstream(folder / "energy_uj") << microjoules << "\n";
  }

  void SetAll(const std::string& microjoules) {
    SetZone("intel-rapl:0", "package-0", microjoules);
    SetZone("intel-rapl:0:0", "core", microjoules);
    SetZone("intel-rapl:0:1", "dram", microjoules);
    SetZone("intel-rapl:1", "psys", microjoules);
    SetZone("intel-rapl:2", "package-1", microjoules);
    SetZone("intel-rapl-mmio:0", "package-0", microjoules);
  }

  const TempFolder root_ = Must(TempFolder::Create());
};

TEST_F(RaplTest, CountsEachPackageAndItsMemoryOnce) {
  SetAll("1000000");
  RaplCounter rapl = Must(RaplCounter::Open(root_.path()));
  EXPECT_THAT(rapl.Domains(),
              testing::ElementsAre("package-0", "package-0/dram", "package-1"));
  SetAll("3000000");
  EXPECT_DOUBLE_EQ(rapl.ReadJoules(), 6);
}

TEST_F(RaplTest, AddsTheRangeEachTimeACounterWraps) {
  SetZone("intel-rapl:0", "package-0", "65535000000");
  RaplCounter rapl = Must(RaplCounter::Open(root_.path()));
  SetZone("intel-rapl:0", "package-0", "4000000");
  EXPECT_DOUBLE_EQ(rapl.ReadJoules(), 5);
  SetZone("intel-rapl:0", "package-0", "3000000");
  EXPECT_DOUBLE_EQ(rapl.ReadJoules(), 5 + 65535);
}

TEST_F(RaplTest, GivesAReasonAndNoFigureWhereItCannotRead) {
  const auto reason = [&] {
    return std::string(RaplCounter::Open(root_.path()).status().message());
  };
  EXPECT_THAT(reason(), testing::HasSubstr("has no RAPL counters"));
  SetAll("1");
  RaplCounter rapl = Must(RaplCounter::Open(root_.path()));
  SetZone("intel-rapl:2", "package-1", "");
  EXPECT_THAT(reason(), testing::HasSubstr("intel-rapl:2 cannot be read"));
  EXPECT_THAT(rapl.ReadJoules(), testing::IsNan());
  SetAll("2");
  EXPECT_THAT(rapl.ReadJoules(), testing::IsNan());
}

}  // namespace

}  // namespace esmark::internal
