#include "perf/sweeps.h"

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
#include "absl/strings/str_replace.h"
#include "conformance/corpus.h"
#include "engine/options.h"
#include "hw/pinning.h"

namespace esmark {
namespace {

using enum Workload::Kind;
using Proteins = decltype(Workload::proteins);

// Half a second on one core.
constexpr double kOperationsPerWorker = 40e9;
constexpr int kPeptideResidues = 50;
constexpr int kDeviceRequestResidues = 16384;
constexpr std::array kBatchSizes = {1, 4, 16, 64};
constexpr std::array kLengths = {32, 128, 512, 2048};
// Each holds a copy of the model.
constexpr int kMostEngines = 16;
constexpr int kMostLoaders = 12;
constexpr int kMostDevices = 128;

// 1, 2, 4 and so on, and `last`.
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

// The same mix of proteins for each of `workers` threads.
Proteins MixedFor(int workers) {
  return [workers](const ModelCost& cost, int /*scale*/) {
    return Repeated(MixedProteins(CountFor(kOperationsPerWorker, cost,
                                           kMeanResidues, 1, 8)),
                    workers);
  };
}

Proteins MixedForDevices(int devices) {
  return [devices](const ModelCost& cost, int scale) {
    return Repeated(MixedRound(cost, scale), devices);
  };
}

// Version 1 of an accelerator's workloads took their size from the threads.
void SizeForDevice(Workload& workload) {
  workload.fills_device = true;
  workload.version = 2;
}

// Whole requests of `batch_size` sequences.
Proteins FragmentsFor(int residues, int batch_size) {
  return [=](const ModelCost& cost, int scale) {
    const int count = CountFor(kOperationsPerWorker * scale / 2, cost, residues,
                               1, 64 * scale);
    return Fragments((count + batch_size - 1) / batch_size * batch_size,
                     residues);
  };
}

class Planner {
 public:
  Planner(const Topology& topology, const Settings& settings)
      : topology_(topology),
        threads_(std::clamp(settings.threads, 1, kMaxThreads)),
        // Whoever names one device does not want the others used.
        devices_(absl::StrContains(settings.device, ':')
                     ? 0
                     : std::clamp(settings.devices, 0, kMostDevices)),
        on_cpu_(absl::EqualsIgnoreCase(settings.device, "cpu")),
        cores_(PinningOrder(topology, Pinning::kOnePerCore)) {}

  std::vector<Workload> Plan() && {
    AddTail();
    if (on_cpu_) {
      AddThreads();
      AddPlacements();
      AddEngines();
      AddShapesOnCpu();
    } else {
      SizeForDevice(all_.front());
      AddShapesOnDevice();
    }
    AddDevices();
    if (on_cpu_) {
      AddOversubscription();
      AddNeighbours();
    }
    AddPipelines();
    return std::move(all_);
  }

 private:
  // `sweep` is such as "scaling/threads".
  Workload& Add(std::string_view sweep, std::string_view point,
                Proteins proteins, int workers = 1,
                std::string_view serial = "") {
    const std::string stem = absl::StrReplaceAll(sweep, {{"/", "/{model}/"}});
    const auto id = [&](std::string_view name) {
      return name.empty() ? stem : absl::StrCat(stem, "/", name);
    };
    return all_.emplace_back(
        Workload{.id = id(point),
                 .kind = kThroughput,
                 .proteins = std::move(proteins),
                 .sweep = stem,
                 .serial = serial.empty() ? "" : id(serial),
                 .workers = workers,
                 .first_edition = 3});
  }

  // Adds a point on all threads, and the same on one thread to give it an
  // efficiency.
  void AddWithSerialPoint(std::string_view sweep, const std::string& point,
                          const std::function<Proteins(int threads)>& proteins,
                          int batch_size) {
    const std::string serial_name =
        point.empty() ? "one-thread" : point + "/one-thread";
    const bool has_serial = threads_ > 1;
    Add(sweep, point, proteins(threads_), threads_,
        has_serial ? serial_name : "")
        .batch_size = batch_size;
    if (!has_serial) return;
    Workload& serial = Add(sweep, serial_name, proteins(1));
    serial.batch_size = batch_size;
    serial.deployment.threads = 1;
  }

  void AddTail() {
    all_.push_back(
        {.id = "latency/{model}/tail",
         .kind = kLatency,
         .proteins = [](const ModelCost&,
                        int) { return Fragments(50, kPeptideResidues); },
         .batch_size = 1,
         .tuned = true,
         .least_requests = 1000,
         .first_edition = 3});
  }

  void AddThreads() {
    std::set<int> counts = DoublingsTo(threads_);
    // Whether SMT helps.
    if (threads_ == std::ssize(cores_) && topology_.quota == 0)
      counts.insert(std::min<int>(kMaxThreads, topology_.AllowedCpus().size()));
    for (const int count : counts)
      Add("scaling/threads", absl::StrCat(count), MixedFor(count), count, "1")
          .deployment.threads = count;
  }

  void AddPlacements() {
    if (!topology_.binds || cores_.empty()) return;
    Add("scaling/placement", "one-thread", MixedFor(1)).deployment = {
        .threads = 1,
        .engines = {PlanPinning(topology_, Pinning::kFastCores, 1)}};
    // With every core taken, there would be nothing to choose.
    const int threads = std::max(std::min(threads_, 2), threads_ / 2);
    for (size_t i = 0; i < kPinningNames.size(); ++i) {
      const CpuSet cpus =
          PlanPinning(topology_, static_cast<Pinning>(i), threads);
      const int count = static_cast<int>(cpus.size());
      Add("scaling/placement", kPinningNames[i], MixedFor(count), count,
          "one-thread")
          .deployment = {.threads = count, .engines = {cpus}};
    }
  }

  void AddEngines() {
    Add("scaling/engines", "one-thread", MixedFor(1)).deployment.threads = 1;
    for (const int count : DoublingsTo(std::min(threads_, kMostEngines))) {
      const int width = threads_ / count;
      std::vector<CpuSet> engines(count);
      for (int i = 0; topology_.binds && count * width <= std::ssize(cores_) &&
                      i < count * width;
           ++i)
        engines[i / width].insert(cores_[i]);
      Add("scaling/engines", absl::StrCat(count, "x", width),
          MixedFor(count * width), count * width, "one-thread")
          .deployment = {.threads = width, .engines = engines};
    }
  }

  void AddShapesOnCpu() {
    for (const int size : kBatchSizes) {
      AddWithSerialPoint(
          "scaling/batch", absl::StrCat(size),
          [&](int) { return FragmentsFor(kPeptideResidues, size); }, size);
    }
    for (const int residues : kLengths) {
      AddWithSerialPoint(
          "scaling/length", absl::StrCat(residues),
          [&](int) { return FragmentsFor(residues, 1); }, /*batch_size=*/1);
    }
    AddWithSerialPoint("scaling/size", "", MixedFor, /*batch_size=*/0);
  }

  void AddShapesOnDevice() {
    const auto add = [&](std::string_view sweep, std::string_view point,
                         Proteins proteins, int batch_size) -> Workload& {
      Workload& workload = Add(sweep, point, std::move(proteins));
      workload.batch_size = batch_size;
      SizeForDevice(workload);
      return workload;
    };
    const auto add_batch = [&](int size) -> Workload& {
      Workload& workload = add("scaling/batch", absl::StrCat(size),
                               FragmentsFor(kPeptideResidues, size), size);
      workload.seeks_saturation = true;
      return workload;
    };
    for (const int size : kBatchSizes) add_batch(size);
    for (const int size : {128, 256, 512, 1024})
      add_batch(size).first_edition = 4;
    // One sequence at a time would measure only the cost of launching kernels.
    for (const int residues : kLengths) {
      const int size = kDeviceRequestResidues / residues;
      add("scaling/length", absl::StrCat(residues),
          FragmentsFor(residues, size), size);
    }
    add("scaling/size", "", MixedRound, /*batch_size=*/0);
  }

  void AddDevices() {
    if (devices_ == 0) return;
    const int threads = std::max(1, threads_ / devices_);
    for (const int count : DoublingsTo(devices_)) {
      Workload& point = Add("scaling/devices", absl::StrCat(count),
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
      Add("contention/oversubscription", absl::StrCat(factor, "x"),
          MixedFor(threads_))
          .deployment = {.threads = factor * threads_, .crowded = factor > 1};
    }
  }

  void AddNeighbours() {
    for (const bool busy : {false, true}) {
      for (const bool spins : {true, false}) {
        // One sequence at a time has the shortest stretches between two
        // barriers.
        Workload& point = Add("contention/neighbour",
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

  void AddPipelines() {
    const auto add = [&](std::string_view point, CpuSet cpus) {
      Workload& pipeline =
          Add("contention/pipeline", point, [](const ModelCost&, int) {
            return Fragments(64, kPeptideResidues);
          });
      pipeline.kind = kPipeline;
      pipeline.deployment = {.loaders = std::clamp(threads_, 2, kMostLoaders),
                             .loader_cpus = std::move(cpus),
                             .crowded = true};
    };
    add("healthy", {});
    // What the faulty OpenMP runtimes leave to every worker.
    const auto first = std::ranges::find_if(
        topology_.cores,
        [](const Core& core) { return !core.allowed.empty(); });
    if (topology_.binds && first != topology_.cores.end())
      add("collapsed", first->allowed);
  }

  const Topology& topology_;
  const int threads_;
  const int devices_;
  const bool on_cpu_;
  const std::vector<int> cores_;
  std::vector<Workload> all_ = FixedWorkloads();
};

}  // namespace

std::vector<Workload> AllWorkloads(const Topology& topology,
                                   const Settings& settings) {
  return Planner(topology, settings).Plan();
}

}  // namespace esmark
