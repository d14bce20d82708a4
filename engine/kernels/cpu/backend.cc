#include "engine/kernels/cpu/backend.h"

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/packing.h"
#include "engine/kernels/cpu/self_check.h"
#include "engine/kernels/cpu/workspace.h"
#include "engine/kernels/fast_blocks.h"

namespace esmark::internal::cpu {
namespace {

// Packs the weights of each kind of block. The model's output head is about 1%
// of the work, so it is always fp32.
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
             std::chrono::microseconds spin_time, std::string wrong_isas = "")
      : isa_(isa),
        format_(format),
        threads_(threads),
        spin_time_(spin_time),
        wrong_isas_(std::move(wrong_isas)) {}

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
    std::map<std::string, std::string> notes = {
        {"backend", "fast"},
        {"isa", std::string(isa_.name)},
        {"arithmetic", std::string(TraitsOf(format_).description)}};
    if (!wrong_isas_.empty()) notes[kWrongKernelsNote] = wrong_isas_;
    return notes;
  }

 private:
  const Isa isa_;
  const Format format_;
  const int threads_;
  const std::chrono::microseconds spin_time_;
  const std::string wrong_isas_;
};

}  // namespace

std::unique_ptr<Backend> NewBackend(const Isa& isa, Format format, int threads,
                                    std::chrono::microseconds spin_time) {
  return std::make_unique<CpuBackend>(isa, format, threads, spin_time);
}

absl::StatusOr<std::unique_ptr<Backend>> NewCheckedBackend(
    absl::Span<const Isa> isas, Precision precision, int threads,
    std::chrono::microseconds spin_time) {
  std::string wrong_isas;
  for (const Isa& isa : isas) {
    ABSL_ASSIGN_OR_RETURN(const Format format, isa.FormatFor(precision));
    if (!isa.needs_self_check || PassesSelfCheck(isa, format)) {
      return std::make_unique<CpuBackend>(isa, format, threads, spin_time,
                                          std::move(wrong_isas));
    }
    absl::StrAppend(&wrong_isas, wrong_isas.empty() ? "" : ", ", isa.name);
  }
  return absl::UnavailableError(absl::StrCat(
      "the kernels for ", wrong_isas, " give wrong values in ", Name(precision),
      " on this CPU; leave EngineOptions::isa unset, or set "
      "EngineOptions::backend to reference"));
}

}  // namespace esmark::internal::cpu
