#include "hw/topology.h"

#include <string>

#include "absl/strings/str_format.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hw/cpu_list.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

int Budget(const std::string& allowed, double quota = 0) {
  return Must(ReadMachine({.description = "pack:2 core:4 pu:2",
                           .allowed = ParseCpus(allowed),
                           .quota = quota}))
      .usable_threads;
}

TEST(ThreadBudgetTest, CountsCoresInTheMaskNotTheirSiblings) {
  EXPECT_EQ(Budget("0-15"), 8);
  EXPECT_EQ(Budget("0-3"), 2);
  EXPECT_EQ(Budget("0,2,4,15"), 4);
}

TEST(ThreadBudgetTest, RoundsTheQuotaDownButNotToZero) {
  EXPECT_EQ(Budget("0-15", 4.9), 4);
  EXPECT_EQ(Budget("0-15", 1), 1);
  EXPECT_EQ(Budget("0-15", 0.5), 1);
  EXPECT_EQ(Budget("0-15", 1e12), 8);
}

TEST(TopologyTest, PlacesEachCore) {
  const Topology topology =
      Must(ReadMachine({.description =
                            "pack:2 numa:1(memory=1024) l3:2(size=4096) "
                            "core:1 pu:2(indexes=0,4,1,5,2,6,3,7)",
                        .allowed = {0, 3, 7},
                        .fast = {3, 7}}))
          .topology;
  EXPECT_THAT(topology.cores,
              ElementsAre(FieldsAre(CpuSet{0, 4}, CpuSet{0}, 0, 0, 0, 0),
                          FieldsAre(CpuSet{1, 5}, CpuSet{}, 0, 0, 1, 0),
                          FieldsAre(CpuSet{2, 6}, CpuSet{}, 1, 1, 2, 0),
                          FieldsAre(CpuSet{3, 7}, CpuSet{3, 7}, 1, 1, 3, 1)));
  EXPECT_THAT(topology.caches, ElementsAre(FieldsAre(3, 4096, 4)));
  EXPECT_THAT(topology.node_bytes, ElementsAre(1024, 1024));
  EXPECT_THAT(ReadMachine({"no such"}), IsBadInput("no such"));
}

TEST(TopologyTest, FindsTheNodeOfEachAcceleratorAndNoOtherCard) {
  const auto object = [](const char* type, int index, int mask,
                         const std::string& inside = "") {
    return absl::StrFormat(
        R"(<object type="%1$s" os_index="%2$d" cpuset="%3$#x" complete_cpuset="%3$#x" nodeset="%3$#x" complete_nodeset="%3$#x">%4$s</object>)",
        type, index, mask, inside);
  };
  const auto card = [](const char* bus, const char* type) {
    return absl::StrFormat(
        R"(<object type="PCIDev" pci_busid="0000:%s:00.0" pci_type="%s [0000:0000] 00"/>)",
        bus, type);
  };
  const auto package = [&](int index, const std::string& cards) {
    return object("Package", index, 1 << index,
                  object("NUMANode", index, 1 << index) +
                      object("PU", index, 1 << index) + cards);
  };
  const std::string management_and_network =
      card("01", "0300 [1a03:2000]") + card("02", "0200 [8086:1521]");
  const std::string machine = object(
      "Machine", 0, 3,
      package(0, management_and_network) +
          package(1, card("81", "0302 [10de:2330]")) +
          card("c1", "1200 [1da3:1020]") + card("c2", "0300 [1002:15bf]"));
  EXPECT_THAT(Must(ReadMachine({R"(<topology version="2.0">)" + machine +
                                "</topology>"}))
                  .topology.accelerators,
              ElementsAre(FieldsAre("0000:81:00.0", "10de:2330", 1, true),
                          FieldsAre("0000:c1:00.0", "1da3:1020", -1, true),
                          FieldsAre("0000:c2:00.0", "1002:15bf", -1, false)));
}

TEST(CpuListTest, ReadsWhatItWrites) {
  EXPECT_EQ(FormatCpus({0, 1, 2, 3, 8, 300}), "0-3,8,300");
  EXPECT_EQ(ParseCpus("0-3,8,300"), (CpuSet{0, 1, 2, 3, 8, 300}));
  for (const char* other : {"", "max", "4-"})
    EXPECT_EQ(ParseCpus(other), CpuSet()) << other;
}

}  // namespace
}  // namespace esmark::internal
