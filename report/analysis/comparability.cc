#include "report/analysis/comparability.h"

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace esmark::internal::report {
namespace {

// The notes of a subject that do not describe software. The bus and the list of
// devices only say which of several identical devices ran.
constexpr std::array kNotSoftware = {"device_memory", "pci_bus", "devices"};

Labels WithoutEmpty(Labels labels) {
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  return labels;
}

std::string UnlessZero(int64_t number) {
  return number == 0 ? "" : absl::StrCat(number);
}

}  // namespace

Labels HardwareOf(const Result& result) {
  const MachineRecord& machine = result.machine;
  Labels hardware = {
      {"cpu", machine.cpu},
      {"packages", UnlessZero(machine.packages)},
      {"cores", UnlessZero(machine.cores)},
      {"hardware_threads", UnlessZero(machine.hardware_threads)},
      {"memory_gib", machine.memory_bytes > 0
                         ? absl::StrCat(machine.memory_gibibytes())
                         : ""},
      {"fingerprint", machine.fingerprint}};
  if (const Topology& topology = machine.topology; !topology.cores.empty()) {
    std::map<std::string, int> cards;
    for (const AcceleratorCard& card : topology.accelerators)
      ++cards[card.model];
    const auto format = [](std::string* out, const auto& each) {
      absl::StrAppend(out, each.second, " of ", each.first);
    };
    hardware["accelerators"] =
        cards.empty() ? "none" : absl::StrJoin(cards, ", ", format);
    hardware["numa_nodes"] = absl::StrCat(topology.node_bytes.size());
  }
  if (!result.subjects.empty()) {
    const SubjectRecord& subject = result.subjects.front();
    hardware["device_name"] = subject.device_name;
    hardware["devices"] = UnlessZero(result.settings.devices);
    if (subject.notes.contains("device_memory"))
      hardware["device_memory"] = subject.notes.at("device_memory");
  }
  return WithoutEmpty(std::move(hardware));
}

Labels SetupOf(const Result& result) {
  const Settings& settings = result.settings;
  Labels labels = settings.load_options;
  labels.insert(
      {{"model", settings.model},
       {"weights", settings.random_weights ? "random" : ""},
       {"precision", settings.precision.name()},
       {"accuracy", settings.open ? "not judged" : ""},
       {"device", KindOfDevice(settings.device)},
       {"backend", settings.backend},
       {"isa", absl::AsciiStrToLower(settings.isa)},
       {"threads", UnlessZero(settings.threads)},
       // A benchmark's record identifies its own proteins, but a case's does
       // not.
       {"proteins",
        result.command == "conform" ? settings.fasta.sha256.substr(0, 12) : ""},
       {"rounds", settings.gate ? "short" : ""}});
  if (!result.subjects.empty()) {
    const std::string& program = ProgramOf(result.subjects.front());
    // A stored run of `--subject esmark` may name its backend only in its
    // notes.
    if (settings.backend.empty() && program == "esmark")
      labels["backend"] = Labels(result.subjects.front().notes)["backend"];
    // A command line may hold a path that changes with every build.
    labels["subject"] = program.starts_with("cmd:") ? "cmd" : program;
  }
  return WithoutEmpty(std::move(labels));
}

Labels SoftwareOf(const Result& result) {
  Labels software = result.software;
  software.insert(
      {{"esmark_commit", result.esmark_commit}, {"suite", result.suite}});
  if (!result.subjects.empty()) {
    const SubjectRecord& subject = result.subjects.front();
    Labels own = subject.software;
    own.insert(subject.notes.begin(), subject.notes.end());
    own.insert({{"name", subject.name}, {"version", subject.version}});
    for (const auto& [name, value] : own) {
      if (!absl::c_linear_search(kNotSoftware, name))
        software["subject." + name] = value;
    }
  }
  return WithoutEmpty(std::move(software));
}

std::vector<std::string> Differences(const Labels& base, const Labels& fresh,
                                     bool only_shared,
                                     std::string_view between) {
  Labels names = base;
  names.insert(fresh.begin(), fresh.end());
  std::vector<std::string> differences;
  for (const auto& [name, unused] : names) {
    const auto value = [&](const Labels& labels) {
      return labels.contains(name) ? labels.at(name) : "none";
    };
    if (value(base) == value(fresh) ||
        (only_shared && base.contains(name) != fresh.contains(name)))
      continue;
    differences.push_back(
        absl::StrCat(name, ": ", value(base), between, value(fresh)));
  }
  return differences;
}

}  // namespace esmark::internal::report
