// The scaling and contention sweeps. A sweep measures throughput at several
// points, such as thread counts, which depend on the machine's topology.

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "conformance/corpus.h"
#include "engine/options.h"
#include "hw/cpu_list.h"
#include "hw/pinning.h"
#include "perf/scenarios/registry.h"
#include "perf/scenarios/throughput.h"

namespace esmark::internal::perf {
namespace {

struct Sweep {
  std::string_view id;
  std::string_view title;
  std::string_view axis;
  bool ordered = true;  // See SweepPoint::ordered.
};

constexpr Sweep kByThreads = {"scaling/{model}/threads", "Scaling by threads",
                              "Threads"};
constexpr Sweep kByPlacement = {"scaling/{model}/placement",
                                "Scaling by placement", "Placement",
                                /*ordered=*/false};
constexpr Sweep kByEngines = {"scaling/{model}/engines",
                              "One wide engine against several narrow ones",
                              "Engines x threads of each"};
constexpr Sweep kByBatch = {"scaling/{model}/batch", "Scaling by batch size",
                            "Sequences in a batch"};
constexpr Sweep kByLength = {"scaling/{model}/length",
                             "Scaling by sequence length",
                             "Residues in a sequence"};
constexpr Sweep kBySize = {"scaling/{model}/size", "Scaling by model size",
                           "Model"};
constexpr Sweep kByDevices = {"scaling/{model}/devices", "Scaling by devices",
                              "Devices"};
constexpr Sweep kOversubscribed = {"contention/{model}/oversubscription",
                                   "More threads than CPUs",
                                   "Threads for each CPU"};
constexpr Sweep kBesideNeighbour = {
    "contention/{model}/neighbour",
    "Spinning against sleeping, beside a busy neighbour",
    "Neighbour, and idle threads", /*ordered=*/false};

// This is about half a second of work for one core.
constexpr double kOperationsPerWorker = 40e9;
constexpr int kDeviceRequestResidues = 16384;
constexpr std::array kBatchSizes = {1, 4, 16, 64};
constexpr std::array kLengths = {32, 128, 512, 2048};
// Engines are limited because each holds its own copy of the model.
constexpr int kMostEngines = 16;
constexpr int kMostDevices = 128;

// Returns the powers of two below `last`, and `last` itself.
std::set<int> DoublingsTo(int last) {
  std::set<int> counts = {last};
  for (int count = 1; count < last; count *= 2) counts.insert(count);
  return counts;
}

std::vector<std::string> Repeated(const std::vector<std::string>& share,
                                  int times) {
  std::vector<std::string> proteins;
  for (int i = 0; i < times; ++i)
    proteins.insert(proteins.end(), share.begin(), share.end());
  return proteins;
}

// Returns a source that repeats one mix of proteins for each of `workers`
// threads.
ProteinSource MixedFor(int workers) {
  return [workers](const ModelCost& cost, int /*scale*/) {
    return Repeated(conformance::MixedProteins(CountFor(
                        kOperationsPerWorker, cost, kMeanResidues, 1, 8)),
                    workers);
  };
}

ProteinSource MixedForDevices(int devices) {
  return [devices](const ModelCost& cost, int scale) {
    return Repeated(MixedRound(cost, scale), devices);
  };
}

// Returns a source of fragments whose count is a multiple of `batch_size`.
ProteinSource FragmentsFor(int residues, int batch_size) {
  return [=](const ModelCost& cost, int scale) {
    const int count = CountFor(kOperationsPerWorker * scale / 2, cost, residues,
                               1, 64 * scale);
    return conformance::Fragments(
        (count + batch_size - 1) / batch_size * batch_size, residues);
  };
}

std::string BatchFlags(int peptides) {
  return absl::StrCat("for peptides, --batch-tokens ",
                      peptides * (kPeptideResidues + 2));
}

class SweepPlanner {
 public:
  explicit SweepPlanner(const WorkloadContext& context)
      : context_(context),
        topology_(context.topology),
        threads_(std::clamp(context.settings.threads, 1, kMaxThreads)),
        // A user who names one device does not want the others to be used.
        devices_(absl::StrContains(context.settings.device, ':')
                     ? 0
                     : std::clamp(context.settings.devices, 0, kMostDevices)),
        cores_(PinningOrder(topology_, Pinning::kOnePerCore)) {}

  std::vector<Workload> Plan() && {
    if (context_.on_cpu()) {
      AddThreads();
      AddPlacements();
      AddEngines();
      AddShapesOnCpu();
    } else {
      AddShapesOnDevice();
    }
    AddDevices();
    if (context_.on_cpu()) {
      AddOversubscription();
      AddNeighbours();
    }
    return std::move(all_);
  }

 private:
  // Adds a point to `sweep`. `point` is empty if the sweep has one point for
  // each model.
  Workload& Add(const Sweep& sweep, std::string_view point,
                ProteinSource proteins, int workers = 1,
                std::string_view serial = "") {
    const auto id = [&](std::string_view name) {
      return absl::StrCat(sweep.id, name.empty() ? "" : "/", name);
    };
    const SweepPoint place = {
        .sweep = point.empty() ? "scaling/size" : std::string(sweep.id),
        .title = absl::StrCat(sweep.title, point.empty() ? "" : ", {model}"),
        .point = point.empty() ? "{model}" : std::string(point),
        .ordered = sweep.ordered,
        .axis = std::string(sweep.axis)};
    return all_.emplace_back(
        Workload{.id = id(point),
                 .new_scenario = ScenarioFactory<ThroughputScenario>(),
                 .proteins = std::move(proteins),
                 .sweep = place,
                 .serial = serial.empty() ? "" : id(serial),
                 .workers = workers,
                 .first_edition = 3});
  }

  // Adds a point that uses all threads, and a single-threaded counterpart from
  // which its parallel efficiency is computed.
  void AddWithSerialPoint(
      const Sweep& sweep, const std::string& point,
      const std::function<ProteinSource(int threads)>& proteins, int batch_size,
      const std::string& flags = "") {
    const std::string serial_name =
        point.empty() ? "one-thread" : point + "/one-thread";
    const bool has_serial = threads_ > 1;
    Workload& parallel = Add(sweep, point, proteins(threads_), threads_,
                             has_serial ? serial_name : "");
    parallel.batch_size = batch_size;
    SweepPoint place = parallel.sweep;
    place.curve = "one thread";
    parallel.sweep.flags = flags;
    if (!has_serial) return;
    Workload& serial = Add(sweep, serial_name, proteins(1));
    serial.sweep = place;
    serial.batch_size = batch_size;
    serial.deployment.threads = 1;
  }

  void AddThreads() {
    std::set<int> counts = DoublingsTo(threads_);
    // A point on all hardware threads shows whether SMT helps.
    if (threads_ == std::ssize(cores_) && topology_.quota == 0)
      counts.insert(std::min<int>(kMaxThreads, topology_.AllowedCpus().size()));
    for (const int count : counts) {
      Workload& point =
          Add(kByThreads, absl::StrCat(count), MixedFor(count), count, "1");
      point.deployment.threads = count;
      point.sweep.flags = absl::StrCat("--threads ", count);
    }
  }

  void AddPlacements() {
    if (!topology_.binds || cores_.empty()) return;
    Add(kByPlacement, "one-thread", MixedFor(1)).deployment = {
        .threads = 1,
        .engines = {PlanPinning(topology_, Pinning::kFastCores, 1)}};
    // Use about half of the threads: on all cores, every placement would be the
    // same.
    const int threads = std::max(std::min(threads_, 2), threads_ / 2);
    std::set<CpuSet> planned;
    for (size_t i = 0; i < kPinningNames.size(); ++i) {
      const CpuSet cpus =
          PlanPinning(topology_, static_cast<Pinning>(i), threads);
      if (!planned.insert(cpus).second &&
          !KeepsRepeatedPlacement(kPinningNames[i]))
        continue;
      const int count = static_cast<int>(cpus.size());
      Workload& point = Add(kByPlacement, kPinningNames[i], MixedFor(count),
                            count, "one-thread");
      point.deployment = {.threads = count, .engines = {cpus}};
      point.sweep.flags = absl::StrCat("with --threads ", count,
                                       ", taskset -c ", FormatCpus(cpus));
    }
  }

  // Returns whether to time a placement that has the same CPUs as an earlier
  // one.
  bool KeepsRepeatedPlacement(std::string_view name) const {
    return context_.edition < 4 || std::ranges::any_of(
                                       context_.settings.filters,
                                       [&](const std::string& filter) {
                                         return filter.ends_with(name);
                                       });
  }

  void AddEngines() {
    Add(kByEngines, "one-thread", MixedFor(1)).deployment.threads = 1;
    for (const int count : DoublingsTo(std::min(threads_, kMostEngines))) {
      const int width = threads_ / count;
      std::vector<CpuSet> engines(count);
      for (int i = 0; topology_.binds && count * width <= std::ssize(cores_) &&
                      i < count * width;
           ++i)
        engines[i / width].insert(cores_[i]);
      Workload& point =
          Add(kByEngines, absl::StrCat(count, "x", width),
              MixedFor(count * width), count * width, "one-thread");
      point.deployment = {.threads = width, .engines = engines};
      point.sweep.flags =
          count == 1 ? "one process"
                     : absl::StrCat(count, " processes with --threads ", width,
                                    " --shard I/", count);
    }
  }

  void AddShapesOnCpu() {
    for (const int size : kBatchSizes) {
      AddWithSerialPoint(
          kByBatch, absl::StrCat(size),
          [&](int) { return FragmentsFor(kPeptideResidues, size); }, size,
          BatchFlags(size));
    }
    for (const int residues : kLengths) {
      AddWithSerialPoint(
          kByLength, absl::StrCat(residues),
          [&](int) { return FragmentsFor(residues, 1); }, /*batch_size=*/1);
    }
    AddWithSerialPoint(kBySize, "", MixedFor, /*batch_size=*/0);
  }

  void AddShapesOnDevice() {
    const auto add = [&](const Sweep& sweep, std::string_view point,
                         ProteinSource proteins, int batch_size) -> Workload& {
      Workload& workload = Add(sweep, point, std::move(proteins));
      workload.batch_size = batch_size;
      SizeForDevice(workload);
      return workload;
    };
    const auto add_batch = [&](int size) -> Workload& {
      Workload& workload = add(kByBatch, absl::StrCat(size),
                               FragmentsFor(kPeptideResidues, size), size);
      workload.seeks_saturation = true;
      workload.sweep.flags = BatchFlags(size);
      return workload;
    };
    for (const int size : kBatchSizes) add_batch(size);
    for (const int size : {128, 256, 512, 1024})
      add_batch(size).first_edition = 4;
    // One sequence at a time would measure only the cost of launching kernels.
    for (const int residues : kLengths) {
      const int size = kDeviceRequestResidues / residues;
      add(kByLength, absl::StrCat(residues), FragmentsFor(residues, size),
          size);
    }
    add(kBySize, "", MixedRound, /*batch_size=*/0);
  }

  void AddDevices() {
    if (devices_ == 0) return;
    const int threads = std::max(1, threads_ / devices_);
    for (const int count : DoublingsTo(devices_)) {
      Workload& point = Add(kByDevices, absl::StrCat(count),
                            MixedForDevices(count), count, "1");
      point.deployment = {.threads = threads,
                          .engines = std::vector<CpuSet>(count),
                          .own_devices = true};
      SizeForDevice(point);
    }
  }

  void AddOversubscription() {
    for (const int factor : {1, 2, 4}) {
      if (factor * threads_ > kMaxThreads) break;
      Add(kOversubscribed, absl::StrCat(factor, "x"), MixedFor(threads_))
          .deployment = {.threads = factor * threads_, .crowded = factor > 1};
    }
  }

  void AddNeighbours() {
    for (const bool busy : {false, true}) {
      for (const bool spins : {true, false}) {
        // Single-sequence requests have the least work between two barriers.
        Workload& point = Add(kBesideNeighbour,
                              absl::StrCat(busy ? "busy-" : "quiet-",
                                           spins ? "spinning" : "sleeping"),
                              FragmentsFor(4 * kPeptideResidues, 1));
        point.batch_size = 1;
        point.deployment = {
            .options = {{"idle_threads", spins ? "spin" : "sleep"}},
            .variables = {spins ? "OMP_WAIT_POLICY=active"
                                : "OMP_WAIT_POLICY=passive"},
            .busy_neighbours = busy ? (threads_ + 1) / 2 : 0,
            .crowded = busy};
      }
    }
  }

  const WorkloadContext& context_;
  const Topology& topology_;
  const int threads_;
  const int devices_;
  const std::vector<int> cores_;
  std::vector<Workload> all_;
};

}  // namespace

std::vector<Workload> SweepWorkloads(const WorkloadContext& context) {
  return SweepPlanner(context).Plan();
}

}  // namespace esmark::internal::perf
