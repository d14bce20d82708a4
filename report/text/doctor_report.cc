#include "report/text/doctor_report.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/format.h"
#include "base/text/printable.h"
#include "hw/cpu_list.h"

namespace esmark::internal::report {

std::string RenderDoctorReport(const MachineRecord& machine,
                               const DoctorReport& doctor_report) {
  const Topology& topology = machine.topology;
  std::string text;
  const auto add = [&](std::string_view label, std::string_view line) {
    absl::StrAppendFormat(&text, "%-9s %s\n", label, Printable(line));
  };
  add("machine", machine.cpu);
  add("", absl::StrFormat("packages: %d, NUMA nodes: %d, cores: %d, hardware "
                          "threads: %d, memory: %.0f GiB",
                          machine.packages, topology.node_bytes.size(),
                          machine.cores, machine.hardware_threads,
                          static_cast<double>(machine.memory_bytes) * 0x1p-30));
  for (const AcceleratorCard& card : topology.accelerators)
    add("", absl::StrCat(
                "accelerator ", card.model, " at ", card.bus,
                card.node < 0 ? "" : absl::StrCat(", on node ", card.node)));
  add("allowed",
      absl::StrCat("CPUs ", FormatCpus(topology.AllowedCpus()),
                   topology.quota > 0
                       ? absl::StrFormat(", with a quota of %g", topology.quota)
                       : "",
                   "; esmark takes ",
                   Counted(machine.usable_threads, "thread")));
  if (doctor_report.most_processes > 0)
    add("watched",
        absl::StrFormat("for %.1f s; most processes: %d, most threads: %d",
                        doctor_report.seconds, doctor_report.most_processes,
                        doctor_report.most_threads));
  for (const Finding& finding : doctor_report.findings) {
    add(Name(finding.severity),
        absl::StrCat(finding.id, ": ", finding.message));
    add("  fix", finding.advice);
  }
  return doctor_report.findings.empty() ? text + "Nothing was found.\n" : text;
}

}  // namespace esmark::internal::report
