#include "engine/engine.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <iterator>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "c10/core/InferenceMode.h"
#include "engine/device/device.h"
#include "engine/device/facts.h"
#include "engine/device/operator_watch.h"
#include "engine/hub/hub.h"
#include "engine/kernels/named_operators.h"
#include "engine/load/config.h"
#include "engine/load/contact_weights.h"
#include "engine/load/load.h"
#include "engine/runtime/backends.h"
#include "engine/runtime/batching.h"
#include "engine/runtime/forward.h"
#include "engine/runtime/inputs.h"
#include "engine/runtime/openmp.h"
#include "hw/topology.h"
#include "torch/headeronly/version.h"

namespace esmark {
namespace {

// The one place where exceptions become statuses.
template <typename Function>
std::invoke_result_t<Function> Guarded(const Function& function) {
  try {
    const c10::InferenceMode no_gradients;
    return function();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const c10::OutOfMemoryError& error) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of memory: ", error.what_without_backtrace()));
  } catch (const c10::Error& error) {
    return absl::InternalError(error.what_without_backtrace());
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

EngineOptions WithDefaults(EngineOptions options) {
  if (options.threads == 0) options.threads = ThreadBudget();
  return options;
}

bool UsesAccelerator(const LoadedModel& model) {
  return std::ranges::any_of(
      model.report.devices,
      [](const std::string& device) { return device != kCpu; });
}

int BatchTokens(const LoadedModel& model, const EngineOptions& options) {
  if (options.batch_tokens > 0) return options.batch_tokens;
  return UsesAccelerator(model) ? kAcceleratorBatchTokens
                                : DefaultBatchTokens(options.threads);
}

using BackendFactory =
    absl::FunctionRef<absl::StatusOr<std::unique_ptr<Backend>>(
        const ModelPlan&, const std::string& device)>;

absl::StatusOr<std::unique_ptr<LoadedModel>> FindAndLoad(
    const std::string& model, const EngineOptions& options,
    BackendFactory new_backend) {
  StartOpenMp();
  if (!options.plugin.empty()) {
    ABSL_RETURN_IF_ERROR(LoadPlugin(options.plugin));
  }
  ModelPlan plan;
  Placement placement;
  // What cannot work is refused before any weight is downloaded or read.
  const auto place = [&](const std::filesystem::path& folder) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(
        plan, ReadPlan(folder, options.architecture, options.labels));
    ABSL_ASSIGN_OR_RETURN(
        placement,
        Place(plan, {options.device, options.device_map, options.max_memory,
                     options.model_parallel, BytesPerWeight(plan, options)}));
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(
      const std::filesystem::path folder,
      ResolveModel(model, HubOptions::FromEnvironment(), place));
  std::vector<std::unique_ptr<Backend>> backends;
  for (const std::string& device : placement.devices) {
    ABSL_ASSIGN_OR_RETURN(backends.emplace_back(), new_backend(plan, device));
  }
  return LoadModel(folder, plan, placement, std::move(backends),
                   {options.threads, options.init_missing});
}

Batch BatchOf(absl::Span<const TokenIds> sequences, size_t first,
              size_t count) {
  Batch batch;
  for (size_t i = first; i < std::min(first + count, sequences.size()); ++i)
    batch.Add(sequences[i]);
  return batch;
}

}  // namespace

absl::StatusOr<Engine> Engine::Load(const std::string& model,
                                    const EngineOptions& options) {
  return Guarded(
      [&, chosen = WithDefaults(options)]() -> absl::StatusOr<Engine> {
        ABSL_RETURN_IF_ERROR(CheckBackendOptions(chosen));
        const auto new_backend = [&](const ModelPlan& plan,
                                     const std::string& device) {
          return NewBackend(plan, device, chosen);
        };
        ABSL_ASSIGN_OR_RETURN(std::unique_ptr<LoadedModel> loaded,
                              FindAndLoad(model, chosen, new_backend));
        const int batch_tokens = BatchTokens(*loaded, chosen);
        return Engine(std::move(loaded), batch_tokens);
      });
}

absl::StatusOr<Engine> Engine::LoadOnto(std::unique_ptr<Backend> backend,
                                        const std::string& model,
                                        const EngineOptions& options) {
  const auto hand_over = [&](const ModelPlan& plan,
                             const std::string& /*device*/)
      -> absl::StatusOr<std::unique_ptr<Backend>> {
    if (backend == nullptr)
      return absl::InvalidArgumentError(
          "one backend cannot serve several devices");
    if (!plan.runs_on_fast_backend &&
        backend->notes()["backend"] != "reference") {
      return absl::UnimplementedError(plan.description.architecture +
                                      " needs the reference backend");
    }
    return std::move(backend);
  };
  return Guarded(
      [&, chosen = WithDefaults(options)]() -> absl::StatusOr<Engine> {
        ABSL_ASSIGN_OR_RETURN(std::unique_ptr<LoadedModel> loaded,
                              FindAndLoad(model, chosen, hand_over));
        const int batch_tokens = BatchTokens(*loaded, chosen);
        return Engine(std::move(loaded), batch_tokens);
      });
}

bool Engine::HasAccelerator() { return !Accelerators().empty(); }

Engine::Engine(std::unique_ptr<LoadedModel> model, int batch_tokens)
    : model_(std::move(model)), batch_tokens_(batch_tokens) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

absl::StatusOr<std::vector<Outputs>> Engine::Run(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted) {
  return RunWithDecoder(sequences, {}, wanted);
}

absl::StatusOr<std::vector<Outputs>> Engine::RunWithDecoder(
    absl::Span<const TokenIds> sequences,
    absl::Span<const TokenIds> decoder_sequences,
    absl::Span<const Output> wanted) {
  return Guarded([&]() -> absl::StatusOr<std::vector<Outputs>> {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<TokenIds> decoder_ids,
        CheckInputs(description(), sequences, decoder_sequences));
    if (absl::c_linear_search(wanted, Output::kContacts) &&
        !model_->contact_head.weight.defined()) {
      ABSL_ASSIGN_OR_RETURN(
          model_->contact_head,
          ReadContactWeights(model_->folder,
                             shape().layers * description().heads));
    }
    seconds_.clear();
    const absl::Span<const TokenIds> rows =
        decoder_ids.empty() ? sequences : decoder_ids;
    std::vector<Outputs> outputs(sequences.size());
    for (size_t i = 0; i < sequences.size(); ++i) {
      for (const Output output : wanted) {
        outputs[i][output] =
            Array(OutputShape(output, description(), std::ssize(rows[i])));
      }
    }
    size_t first = 0;
    for (const size_t count : CutIntoBatches(sequences, batch_tokens_)) {
      Forward(*model_, BatchOf(sequences, first, count),
              BatchOf(decoder_ids, first, count),
              absl::MakeSpan(outputs).subspan(first, count), seconds_);
      first += count;
    }
    // A block there only queues its work.
    if (UsesAccelerator(*model_)) seconds_.clear();
    return outputs;
  });
}

absl::StatusOr<Array> Engine::LogitsAt(absl::Span<const TokenIds> sequences,
                                       absl::Span<const int> tokens) {
  return Guarded([&]() -> absl::StatusOr<Array> {
    ABSL_RETURN_IF_ERROR(CheckTokensAt(description(), sequences, tokens));
    seconds_.clear();
    Array logits({0, description().logits});
    size_t first = 0;
    for (const size_t count : CutIntoBatches(sequences, batch_tokens_)) {
      logits.Append(ForwardAt(*model_, BatchOf(sequences, first, count),
                              tokens.subspan(first, count), seconds_));
      first += count;
    }
    if (UsesAccelerator(*model_)) seconds_.clear();
    return logits;
  });
}

absl::StatusOr<Array> Engine::RunOperator(std::string_view name,
                                          const Arrays& inputs) {
  return Guarded([&] {
    return RunNamedOperator(model_->backends.front()->operators(), name,
                            inputs);
  });
}

absl::StatusOr<CpuFallbacks> Engine::FindCpuFallbacks() {
  // Unequal lengths, so that attention has something to mask.
  const std::vector<TokenIds> sequences = {TokenIds(9, description().eos_id),
                                           TokenIds(8, description().eos_id)};
  const std::vector<TokenIds> none;
  OperatorWatch watch;
  ABSL_RETURN_IF_ERROR(
      RunWithDecoder(sequences,
                     description().decoder_vocabulary > 0 ? sequences : none,
                     {Output::kLogits, Output::kMean})
          .status());
  return watch.fallbacks();
}

std::optional<int64_t> Engine::PeakDeviceBytes() const {
  std::optional<int64_t> most;
  for (const std::string& device : report().devices)
    most = std::max(most, PeakBytes(device));
  return most;
}

bool Engine::on_accelerator() const { return UsesAccelerator(*model_); }

bool Engine::has_contact_head() const { return model_->has_contact_head; }

const ModelShape& Engine::shape() const { return description().shape; }
const ModelDescription& Engine::description() const {
  return model_->description;
}
const LoadReport& Engine::report() const { return model_->report; }

std::map<std::string, std::string> Engine::notes() const {
  std::map<std::string, std::string> notes;
  for (size_t i = 0; i < model_->backends.size(); ++i) {
    std::map<std::string, std::string> own = model_->backends[i]->notes();
    own.merge(DescribeDevice(report().devices[i]));
    for (const auto& [name, value] : own) {
      std::string& all = notes[name];
      if (!absl::StrContains(all, value))
        absl::StrAppend(&all, all.empty() ? "" : " and ", value);
    }
  }
  notes["devices"] = absl::StrJoin(report().devices, ", ");
  return notes;
}

std::string_view LibTorchVersion() { return TORCH_VERSION; }

}  // namespace esmark
