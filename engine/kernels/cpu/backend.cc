#include "engine/kernels/cpu/backend.h"

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "engine/kernels/cpu/packing.h"
#include "engine/kernels/cpu/workspace.h"
#include "engine/kernels/fast_blocks.h"

namespace esmark::cpu {
namespace {

// Packs each kind of block. A head is about 1% of the work, so it is always
// fp32.
struct BlockPacker {
  PackedEmbedding operator()(const EmbedSpec& spec) const {
    PackedEmbedding embedding = {.width = spec.table.size(1),
                                 .table = spec.table.ToArray().values,
                                 .dropout = spec.dropout,
                                 .position_rule = spec.position_rule};
    if (spec.positions) embedding.positions = spec.positions->ToArray().values;
    return embedding;
  }

  PackedAttention operator()(const AttentionSpec& spec) const {
    return PackAttention(spec, format, executor);
  }

  PackedFeedForward operator()(const FeedForwardSpec& spec) const {
    return PackFeedForward(spec, format, executor);
  }

  PackedNorm operator()(const NormSpec& spec) const { return PackNorm(spec); }

  PackedHead operator()(const HeadSpec& spec) const {
    return {PackLinear(spec.dense, Format::kFp32, executor),
            PackNorm(spec.norm),
            PackLinear(spec.decoder, Format::kFp32, executor),
            spec.decoder.weight.size(0)};
  }

  PackedProjection operator()(const ProjectionSpec& spec) const {
    std::optional<PackedLinear> pooler;
    if (spec.pooler)
      pooler.emplace(PackLinear(*spec.pooler, Format::kFp32, executor));
    return {std::move(pooler), PackLinear(spec.output, Format::kFp32, executor),
            spec.output.weight.size(0)};
  }

  Format format;
  Executor& executor;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Isa& isa, Format format, int threads,
             std::chrono::microseconds spin_time)
      : isa_(isa), format_(format), threads_(threads), spin_time_(spin_time) {}

  absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                Workspace& workspace) override {
    ABSL_RETURN_IF_ERROR(CheckFastBackendsImplement(spec));
    const BlockPacker pack = {format_,
                              static_cast<CpuWorkspace&>(workspace).executor()};
    return std::visit(
        [&](const auto& block) -> Block {
          return [packed = pack(block)](Workspace& request) {
            static_cast<CpuWorkspace&>(request).Run(packed);
          };
        },
        spec);
  }

  bool CanPrepareWhileRunning() const override { return true; }

  std::unique_ptr<Workspace> NewWorkspace() const override {
    return std::make_unique<CpuWorkspace>(isa_, format_, threads_, spin_time_);
  }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "fast"},
            {"isa", std::string(isa_.name)},
            {"arithmetic", std::string(TraitsOf(format_).description)}};
  }

 private:
  const Isa isa_;
  const Format format_;
  const int threads_;
  const std::chrono::microseconds spin_time_;
};

}  // namespace

std::unique_ptr<Backend> NewBackend(const Isa& isa, Format format, int threads,
                                    std::chrono::microseconds spin_time) {
  return std::make_unique<CpuBackend>(isa, format, threads, spin_time);
}

}  // namespace esmark::cpu
