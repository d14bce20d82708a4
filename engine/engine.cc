#include "engine/engine.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "c10/core/InferenceMode.h"
#include "engine/backends.h"
#include "engine/batching.h"
#include "engine/hub/hub.h"
#include "engine/kernels/named_operators.h"
#include "engine/load/load.h"
#include "hw/topology.h"
#include "torch/headeronly/version.h"

namespace esmark {
namespace {

// The one place where exceptions become statuses.
template <typename Function>
std::invoke_result_t<Function> Guarded(Function function) {
  try {
    const c10::InferenceMode no_gradients;
    return function();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const c10::Error& error) {
    return absl::InternalError(error.what_without_backtrace());
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

EngineOptions WithDefaults(EngineOptions options) {
  if (options.threads == 0) options.threads = ThreadBudget();
  if (options.batch_tokens <= 0) {
    options.batch_tokens = DefaultBatchTokens(options.threads);
  }
  return options;
}

absl::Status CheckSequence(const TokenIds& ids, int vocabulary) {
  if (ids.empty() || ids.size() > kMaxSequenceTokens) {
    return absl::InvalidArgumentError(absl::StrCat(
        "it has ", ids.size(), " tokens, not 1 to ", kMaxSequenceTokens));
  }
  const auto [low, high] = std::ranges::minmax(ids);
  if (low < 0 || high >= vocabulary) {
    return absl::InvalidArgumentError(
        absl::StrCat("id ", low < 0 ? low : high,
                     " is not in the vocabulary of ", vocabulary));
  }
  return absl::OkStatus();
}

// Copies each sequence's rows into its `output`, at `layer` if it has layers.
void Distribute(const Array& rows, const Batch& batch, Output output, int layer,
                absl::Span<Outputs> outputs) {
  for (int i = 0; i < batch.sequences(); ++i) {
    const int64_t size = batch.length(i) * rows.columns();
    std::copy_n(rows.row(batch.offsets[i]).data(), size,
                outputs[i].at(output).values.begin() + layer * size);
  }
}

// Leaves `mean` at zero if there are no rows to average.
void Average(const Array& rows, int first, int count, Array& mean) {
  std::vector<double> sums(rows.columns());
  for (int row = first; row < first + count; ++row) {
    std::ranges::transform(sums, rows.row(row), sums.begin(), std::plus());
  }
  std::ranges::transform(sums, mean.values.begin(), [count](double sum) {
    return static_cast<float>(sum / std::max(count, 1));
  });
}

}  // namespace

absl::StatusOr<Engine> Engine::Load(const std::string& model,
                                    const EngineOptions& options) {
  const EngineOptions chosen = WithDefaults(options);
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Backend> backend,
                        Guarded([&] { return NewBackend(chosen); }));
  return LoadOnto(std::move(backend), model, chosen);
}

absl::StatusOr<Engine> Engine::LoadOnto(std::unique_ptr<Backend> backend,
                                        const std::string& model,
                                        const EngineOptions& options) {
  return Guarded([&]() -> absl::StatusOr<Engine> {
    ABSL_ASSIGN_OR_RETURN(const std::filesystem::path folder,
                          ResolveModel(model));
    ABSL_ASSIGN_OR_RETURN(std::unique_ptr<LoadedModel> loaded,
                          LoadModel(folder, std::move(backend)));
    return Engine(std::move(loaded), WithDefaults(options).batch_tokens);
  });
}

Engine::Engine(std::unique_ptr<LoadedModel> model, int batch_tokens)
    : model_(std::move(model)), batch_tokens_(batch_tokens) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

absl::StatusOr<std::vector<Outputs>> Engine::Run(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted) {
  for (size_t i = 0; i < sequences.size(); ++i) {
    ABSL_RETURN_IF_ERROR(
        WithContext(absl::StrCat("sequence ", i),
                    CheckSequence(sequences[i], shape().vocabulary)));
  }
  seconds_.clear();
  return Guarded([&]() -> absl::StatusOr<std::vector<Outputs>> {
    std::vector<Outputs> outputs(sequences.size());
    for (size_t i = 0; i < sequences.size(); ++i) {
      for (const Output output : wanted) {
        outputs[i][output] =
            Array(ShapeOf(output, shape(), std::ssize(sequences[i])));
      }
    }
    size_t first = 0;
    for (const size_t count : CutIntoBatches(sequences, batch_tokens_)) {
      RunBatch(sequences.subspan(first, count),
               absl::MakeSpan(outputs).subspan(first, count));
      first += count;
    }
    return outputs;
  });
}

void Engine::RunBatch(absl::Span<const TokenIds> sequences,
                      absl::Span<Outputs> outputs) {
  const auto wants = [&](Output output) { return outputs[0].contains(output); };
  const auto run = [this](const LoadedBlock& block) {
    const absl::Time start = absl::Now();
    block.run();
    seconds_[block.kind] += absl::ToDoubleSeconds(absl::Now() - start);
  };
  Batch batch;
  for (const TokenIds& ids : sequences) batch.Add(ids);
  Backend& backend = *model_->backend;
  backend.Begin(batch);

  int layer = 0;
  for (const LoadedBlock& block : model_->body) {
    run(block);
    if (block.ends_layer && wants(Output::kLayers)) {
      Distribute(backend.ReadStream(), batch, Output::kLayers, layer++,
                 outputs);
    }
  }
  if (wants(Output::kHidden) || wants(Output::kMean)) {
    const Array hidden = backend.ReadStream();
    if (wants(Output::kHidden)) {
      Distribute(hidden, batch, Output::kHidden, 0, outputs);
    }
    for (int i = 0; wants(Output::kMean) && i < batch.sequences(); ++i) {
      Average(hidden, batch.offsets[i] + 1, batch.length(i) - 2,
              outputs[i].at(Output::kMean));
    }
  }
  if (wants(Output::kLogits)) {
    run(model_->head);
    Distribute(backend.ReadLogits(), batch, Output::kLogits, 0, outputs);
  }
}

absl::StatusOr<Array> Engine::RunOperator(std::string_view name,
                                          const Arrays& inputs) {
  return Guarded([&] {
    return RunNamedOperator(model_->backend->operators(), name, inputs);
  });
}

const ModelShape& Engine::shape() const { return model_->shape; }

std::map<std::string, std::string> Engine::notes() const {
  return model_->backend->notes();
}

std::string_view LibTorchVersion() { return TORCH_VERSION; }

}  // namespace esmark
