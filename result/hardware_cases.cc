#include "result/hardware_cases.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace esmark::internal {
namespace {

CaseRecord HealthCase(const GpuRecord& gpu) {
  constexpr char kUncorrected[] = "uncorrected_ecc_errors";
  const double errors =
      gpu.counters.contains(kUncorrected) ? gpu.counters.at(kUncorrected) : 0;
  std::vector<int> xids;
  std::ranges::copy_if(gpu.xids, std::back_inserter(xids), IsHardwareXid);
  std::vector<std::string> faults;
  if (errors != 0)
    faults.push_back(absl::StrCat(errors, " uncorrected ECC errors"));
  if (!xids.empty()) faults.push_back("Xid " + absl::StrJoin(xids, ", "));
  if (gpu.lost) faults.emplace_back("it stopped answering");
  return {.id = "health/" + gpu.device,
          .status = faults.empty() ? CaseStatus::kPass : CaseStatus::kFail,
          .checks = {{kUncorrected, errors, 0},
                     {"hardware_xids", static_cast<double>(xids.size()), 0},
                     {"lost", gpu.lost ? 1.0 : 0.0, 0}},
          .reason = absl::StrCat(
              "the GPU at ", gpu.pci_bus,
              " had a fault during the run: ", absl::StrJoin(faults, "; "))};
}

}  // namespace

std::vector<CaseRecord> HardwareCasesOf(const Result& result) {
  std::vector<CaseRecord> cases;
  for (const GpuRecord& gpu : result.gpus) {
    if (CaseRecord health = HealthCase(gpu); health.failed())
      cases.push_back(std::move(health));
  }
  if (const int unseen = result.settings.unseen_accelerators; unseen > 0) {
    cases.push_back(
        {.id = "device/all",
         .reason = absl::StrCat(
             "LibTorch cannot see ", unseen,
             " of this machine's accelerators. Ask the scheduler for them, "
             "give --libtorch a build for them, or give --device only those "
             "to test")});
  }
  for (CaseRecord& record : cases)
    record.subject = result.subjects.empty() ? "" : result.subjects[0].label;
  return cases;
}

}  // namespace esmark::internal
