// Measures what RoPE adds to a forward pass of ESM-2 8M on one thread. It
// compares RoPE fused into the QKV projection, as in the fast backend, with
// RoPE as separate tensor operations.

#include <array>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "ATen/Parallel.h"
#include "ATen/ops/full.h"
#include "ATen/ops/ones.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/stopwatch.h"
#include "benchmark/benchmark.h"
#include "conformance/corpus.h"
#include "engine/engine.h"
#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/rotary_table.h"
#include "libtorch/reference/operators.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

constexpr int kHeads = 20;

double Seconds(absl::FunctionRef<void()> work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

// The fused QKV projection of one layer, which can run with or without RoPE.
class Projection {
 public:
  Projection(const Batch& batch, int width)
      : executor_(cpu::AvailableIsas().front(), 1, ThreadPool::kSpinTime),
        layout_{kHeads, width / kHeads},
        ones_(width, 1),
        linear_(
            executor_.Pack(std::vector(3 * width, cpu::LinearRow{ones_.data()}),
                           width, cpu::Format::kFp32)),
        table_(std::vector(layout_.size / 2, 0.5f)) {
    executor_.Begin(batch);
    in_ = executor_.Allocate<cpu::Word>(buffers_[0], width);
    out_ = executor_.Allocate(buffers_[1], 3 * width);
    cos_sin_ = executor_.Allocate(buffers_[2], layout_.size);
  }

  void LayOutCosSin() { table_.LayOut(executor_.batch(), cos_sin_); }

  void RunWithoutRotation() {
    executor_.Linear(in_, linear_, cpu::StoreTo{out_});
  }

  void RunWithRotation() {
    executor_.Linear(
        in_, linear_,
        cpu::RotateTo{cpu::AsFp32Operand(out_), layout_, cos_sin_});
  }

 private:
  cpu::Executor executor_;
  cpu::HeadLayout layout_;
  std::vector<float> ones_;
  cpu::PackedLinear linear_;
  cpu::RotaryTable table_;
  std::array<cpu::Buffer, 3> buffers_;
  cpu::Operand in_;
  cpu::Tiles out_;
  cpu::Tiles cos_sin_;
};

void Rotary(benchmark::State& state, Engine& engine) {
  const auto [layers, width, vocabulary] = engine.shape();
  const std::vector<TokenIds> sequences =
      TokenizeAll(conformance::Fragments(4, 250));
  Batch batch;
  for (const TokenIds& ids : sequences) batch.Add(ids);
  Projection projection(batch, width);
  const ReferenceOperators plain(at::kFloat);
  const at::Tensor heads = at::ones({batch.tokens(), kHeads, width / kHeads});
  const at::Tensor inv_freq = at::full({width / kHeads / 2}, 0.5);

  std::vector<double> fused_shares;
  std::vector<double> plain_shares;
  for ([[maybe_unused]] const auto iteration : state) {
    absl::Status status;
    const double pass = Seconds(
        [&] { status = engine.Run(sequences, {Output::kMean}).status(); });
    if (!status.ok()) return state.SkipWithError(std::string(status.message()));
    double fused = Seconds([&] { projection.LayOutCosSin(); });
    double separate = 0;
    projection.RunWithoutRotation();  // Warms the caches for both.
    for (int layer = 0; layer < layers; ++layer) {
      fused += Seconds([&] { projection.RunWithRotation(); });
      fused -= Seconds([&] { projection.RunWithoutRotation(); });
    }
    // Once for the queries, and once for the keys.
    for (int call = 0; call < 2 * layers; ++call) {
      separate += Seconds([&] { plain.Rotate(heads, inv_freq, batch); });
    }
    fused_shares.push_back(fused / pass);
    plain_shares.push_back(separate / pass);
  }
  state.counters["fused_percent"] = 100 * Median(fused_shares);
  state.counters["plain_percent"] = 100 * Median(plain_shares);
}

int Main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  at::set_num_threads(1);
  absl::StatusOr<Engine> engine = Engine::Load("esm2-8m", {.threads = 1});
  if (!engine.ok()) {
    std::cerr << engine.status().message() << "\n";
    return EXIT_FAILURE;
  }
  benchmark::RegisterBenchmark(
      "rotary/esm2-8m",
      [&](benchmark::State& state) { Rotary(state, *engine); })
      ->Iterations(40)
      ->Unit(benchmark::kMillisecond);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace esmark::internal::perf

int main(int argc, char** argv) {
  return esmark::internal::perf::Main(argc, argv);
}
