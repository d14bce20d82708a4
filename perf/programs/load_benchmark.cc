// Measures the time from a checkpoint on disk to the first output, in
// interleaved rounds. One benchmark compares our loader with a loader that
// initialises the weights first, and with a plain read of the file. Another
// compares device maps of growing size.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ATen/ops/empty_like.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/process/system.h"
#include "base/stopwatch.h"
#include "base/text/json.h"
#include "benchmark/benchmark.h"
#include "conformance/faults/backend_editor.h"
#include "engine/engine.h"
#include "engine/hub/hub.h"
#include "engine/kernels/map_weights.h"
#include "engine/load/config.h"
#include "engine/runtime/backends.h"
#include "engine/testing/tiny_model.h"
#include "hw/topology.h"
#include "libtorch/tensors.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

namespace fs = std::filesystem;

// One of the alternatives being compared. Returns the seconds that it took.
using Contender = std::function<absl::StatusOr<double>()>;

absl::StatusOr<double> TimeToFirstOutput(
    absl::FunctionRef<absl::StatusOr<Engine>()> load) {
  const Stopwatch stopwatch;
  ABSL_ASSIGN_OR_RETURN(Engine engine, load());
  ABSL_RETURN_IF_ERROR(
      engine.Run({{0, 20, 15, 11, 5, 19, 12, 2}}, {Output::kLogits}).status());
  return stopwatch.seconds();
}

// Loads a model as older versions of transformers do: a layer's constructor
// fills its matrix, the model's initialiser fills it again, and then the
// checkpoint overwrites it.
absl::StatusOr<Engine> InitialiseThenOverwrite(const fs::path& folder) {
  ABSL_ASSIGN_OR_RETURN(const ModelPlan plan, ReadPlan(folder));
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Backend> backend,
                        NewBackend(plan, "cpu", {.threads = UsableThreads()}));
  // The embedding table is tied, so it is initialised only once.
  HostTensor table;
  const auto overwrite = [&](const HostTensor& weight) {
    if (weight.shape().size() < 2) return weight;
    if (table.shape() == weight.shape()) return table;
    const at::Tensor filled = at::empty_like(ViewOf(weight))
                                  .uniform_(-0.03, 0.03)
                                  .normal_(0, 0.02)
                                  .copy_(ViewOf(weight));
    HostTensor result(weight.shape(), {filled.const_data_ptr<float>(),
                                       [filled](const float* /*values*/) {}});
    if (table.shape().empty()) table = result;
    return result;
  };
  const auto initialise = [&](BlockSpec& block) {
    std::visit(
        [&](auto& spec) { spec = MapWeights<HostTensor>(overwrite)(spec); },
        block);
    return true;
  };
  return Engine::LoadOnto(
      conformance::EditBlocks(std::move(backend), initialise), folder);
}

absl::StatusOr<double> TimePlainRead(const fs::path& path) {
  const Stopwatch stopwatch;
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(size_t{8} << 20);
  while (file.read(buffer.data(), std::ssize(buffer))) {
  }
  if (!file.eof()) return absl::InternalError("cannot read " + path.string());
  return stopwatch.seconds();
}

void DropFromCache(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  fsync(descriptor);
  DropCachedPages(descriptor);
  close(descriptor);
}

// Reports each contender's median seconds, and its median ratio to the first.
bool TimeInterleaved(
    benchmark::State& state,
    const std::vector<std::pair<std::string, Contender>>& contenders,
    absl::FunctionRef<void()> prepare) {
  std::map<std::string, std::vector<double>> samples;
  std::vector<std::pair<std::string, Contender>> order = contenders;
  for ([[maybe_unused]] const auto iteration : state) {
    for (const auto& [name, contender] : order) {
      prepare();
      const absl::StatusOr<double> seconds = contender();
      if (!seconds.ok()) {
        state.SkipWithError(std::string(seconds.status().message()));
        return false;
      }
      samples[name + "_s"].push_back(*seconds);
    }
    const double first = samples[contenders.front().first + "_s"].back();
    for (const auto& [name, contender] :
         absl::MakeSpan(contenders).subspan(1)) {
      samples[name + "_ratio"].push_back(samples[name + "_s"].back() / first);
    }
    // Vary the order, so that no contender always inherits the caches and free
    // memory of the same predecessor.
    std::ranges::next_permutation(order, {},
                                  &std::pair<std::string, Contender>::first);
  }
  for (const auto& [name, values] : samples)
    state.counters[name] = Median(values);
  return true;
}

bool SkipInit(benchmark::State& state, const std::string& model, bool cold) {
  const absl::StatusOr<fs::path> folder = ResolveModel(model);
  if (!folder.ok()) {
    state.SkipWithError(std::string(folder.status().message()));
    return false;
  }
  const fs::path weights = *folder / "model.safetensors";
  return TimeInterleaved(
      state,
      {{"skip_init",
        [&] {
          return TimeToFirstOutput([&] { return Engine::Load(*folder); });
        }},
       {"initialise",
        [&] {
          return TimeToFirstOutput(
              [&] { return InitialiseThenOverwrite(*folder); });
        }},
       {"read", [&] { return TimePlainRead(weights); }}},
      [&] {
        cold ? DropFromCache(weights) : TimePlainRead(weights).IgnoreError();
      });
}

bool DeviceMaps(benchmark::State& state, int width) {
  const TinyModel small = TinyModel::WithTensors(570, width);
  const TinyModel large = TinyModel::WithTensors(5700, width);
  const auto loader = [](const TinyModel& model, bool by_tensor) -> Contender {
    Json map;
    for (const auto& [name, tensor] : model.tensors) map[name] = "cpu";
    return [folder = model.Save(), text = by_tensor ? DumpJson(map) : "cpu"] {
      return TimeToFirstOutput(
          [&] { return Engine::Load(folder, {.device_map = text}); });
    };
  };
  return TimeInterleaved(state,
                         {{"entries_570", loader(small, true)},
                          {"one_device", loader(small, false)},
                          {"entries_5700", loader(large, true)}},
                         [] {});
}

int Main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bool sound = true;
  const auto add = [&](const std::string& name, int rounds,
                       const std::function<bool(benchmark::State&)>& run) {
    benchmark::RegisterBenchmark(
        name, [&sound, run](benchmark::State& state) { sound &= run(state); })
        ->Iterations(rounds)
        ->Unit(benchmark::kMillisecond);
  };
  for (const std::string model : {"esm2-650m", "bart-large-mnli"}) {
    for (const bool cold : {false, true}) {
      add(absl::StrCat("skip-init/", model, cold ? "/cold" : "/warm"), 3,
          [=](benchmark::State& state) {
            return SkipInit(state, model, cold);
          });
    }
  }
  for (const int width : {16, 128}) {
    add(absl::StrCat("device-map/width-", width), 30,
        [=](benchmark::State& state) { return DeviceMaps(state, width); });
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 && sound ? EXIT_SUCCESS
                                                          : EXIT_FAILURE;
}

}  // namespace
}  // namespace esmark::internal::perf

int main(int argc, char** argv) {
  return esmark::internal::perf::Main(argc, argv);
}
