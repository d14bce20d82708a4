// A subject with one planted fault. Usage: faulty_subject FAULT|none

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "conformance/faults/planting.h"

int main(int argc, char** argv) {
  const std::string name = argc == 2 ? argv[1] : "";
  const absl::StatusOr<std::vector<esmark::internal::conformance::Fault>> all =
      esmark::internal::conformance::AllFaults();
  if (!all.ok()) {
    std::cerr << all.status().message() << "\n";
    return 3;
  }
  const std::vector<esmark::internal::conformance::Fault>& faults = *all;
  const auto found = std::ranges::find(
      faults, name, &esmark::internal::conformance::Fault::name);
  if (found == faults.end() && name != "none") {
    std::cerr
        << "Usage: faulty_subject FAULT, where FAULT is none or one of:\n";
    for (const esmark::internal::conformance::Fault& fault : faults)
      std::cerr << "  " << fault.name << ": " << fault.cause << "\n";
    return 2;
  }
  const esmark::internal::conformance::Fault fault =
      found == faults.end() ? esmark::internal::conformance::Fault() : *found;
  esmark::internal::ServeStandardStreams(
      "with fault " + name,
      [&](const std::string& model, const esmark::EngineOptions& options) {
        return esmark::internal::conformance::Plant(fault, model, options);
      });
}
