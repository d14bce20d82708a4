#include "engine/runtime/model_runner.h"

#include <algorithm>
#include <cstddef>
#include <exception>
#include <iterator>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "engine/device/device.h"
#include "engine/kernels/named_operators.h"
#include "engine/module/loader.h"
#include "engine/runtime/backends.h"
#include "engine/runtime/batching.h"
#include "engine/runtime/inputs.h"
#include "hw/topology.h"

namespace esmark::internal {
namespace {

// Runs `work` within the Guard() of each of `backends`.
absl::Status Guarded(absl::Span<const std::unique_ptr<Backend>> backends,
                     absl::FunctionRef<absl::Status()> work) {
  if (!backends.empty()) {
    return backends.front()->Guard(
        [&] { return Guarded(backends.subspan(1), work); });
  }
  return work();
}

absl::Status WithoutExceptions(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

Batch BatchOf(absl::Span<const TokenIds> sequences, size_t first,
              size_t count) {
  Batch batch;
  for (size_t i = first; i < std::min(first + count, sequences.size()); ++i)
    batch.Add(sequences[i]);
  return batch;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ModelRunner>> ModelRunner::Load(
    const std::string& model, EngineOptions options,
    std::unique_ptr<Backend> backend) {
  auto runner = absl::WrapUnique(new ModelRunner());
  ABSL_RETURN_IF_ERROR(WithoutExceptions([&] {
    if (options.threads == 0) options.threads = UsableThreads();
    return runner->FindAndLoad(model, options, std::move(backend));
  }));
  runner->batch_tokens_ = options.batch_tokens;
  if (runner->batch_tokens_ <= 0) {
    runner->batch_tokens_ = runner->on_accelerator()
                                ? kAcceleratorBatchTokens
                                : DefaultBatchTokens(options.threads);
  }
  return runner;
}

absl::Status ModelRunner::FindAndLoad(const std::string& name,
                                      const EngineOptions& options,
                                      std::unique_ptr<Backend> backend) {
  if (backend == nullptr) {
    ABSL_RETURN_IF_ERROR(CheckBackendOptions(options));
  }
  ABSL_RETURN_IF_ERROR(SelectLibTorch(options.libtorch));
  if (!options.plugin.empty()) {
    ABSL_RETURN_IF_ERROR(LoadPlugin(options.plugin));
  }
  Placement placement;
  // Placement runs early, so that it fails before any weight is downloaded or
  // read.
  const auto place = [&](const ModelPlan& plan) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(
        placement,
        Place(plan, {options.device, options.device_map, options.max_memory,
                     options.model_parallel, BytesPerWeight(plan, options)}));
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(ModelFiles files,
                        ModelFiles::Open(name, options, place));

  if (backend == nullptr) {
    for (const std::string& device : placement.devices) {
      ABSL_ASSIGN_OR_RETURN(model_.backends.emplace_back(),
                            NewBackend(files.plan, device, options));
    }
  } else if (placement.devices.size() == 1) {
    model_.backends.push_back(std::move(backend));
  } else {
    return absl::InvalidArgumentError(
        "one backend cannot serve several devices");
  }
  return Serve([&](const Workspaces& workspaces, BlockSeconds& /*seconds*/) {
    return LoadModel(std::move(files), placement, options, workspaces, model_);
  });
}

absl::Status ModelRunner::Serve(Request request) const {
  Workspaces workspaces;
  if (const std::lock_guard lock(mutex_); !idle_workspaces_.empty()) {
    workspaces = std::move(idle_workspaces_.back());
    idle_workspaces_.pop_back();
  }
  BlockSeconds seconds;
  absl::Status status = WithoutExceptions([&] {
    return Guarded(model_.backends, [&] {
      while (workspaces.size() < model_.backends.size())
        workspaces.push_back(
            model_.backends[workspaces.size()]->NewWorkspace());
      return request(workspaces, seconds);
    });
  });
  // An interrupted block throws, so replace that error with the interrupt's.
  if (!status.ok() && InterruptFlag()) status = CheckInterrupt();
  if (model_.streamed_files != nullptr)
    status.Update(model_.streamed_files->CheckNotRewritten());
  // Accelerator launches are asynchronous, so the time spent in a block means
  // nothing there.
  if (on_accelerator()) seconds.clear();
  const std::lock_guard lock(mutex_);
  last_skipped_operations_ = 0;
  for (const std::unique_ptr<Workspace>& workspace : workspaces)
    last_skipped_operations_ += workspace->TakeSkippedOperations();
  idle_workspaces_.push_back(std::move(workspaces));
  last_seconds_ = std::move(seconds);
  return status;
}

absl::StatusOr<std::vector<Outputs>> ModelRunner::RunWithDecoder(
    absl::Span<const TokenIds> sequences,
    absl::Span<const TokenIds> decoder_sequences,
    absl::Span<const Output> wanted) const {
  const ModelDescription& description = model_.description;
  std::vector<Outputs> outputs;
  ABSL_RETURN_IF_ERROR(Serve([&](const Workspaces& workspaces,
                                 BlockSeconds& seconds) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<TokenIds> decoder_ids,
        CheckInputs(description, sequences, decoder_sequences));
    if (absl::c_linear_search(wanted, Output::kLogits)) {
      ABSL_RETURN_IF_ERROR(model_.head);
    }
    if (absl::c_linear_search(wanted, Output::kContacts)) {
      ABSL_RETURN_IF_ERROR(model_.contact_head.status());
    }
    for (const TokenIds& ids : decoder_ids.empty() ? sequences : decoder_ids) {
      Outputs& own = outputs.emplace_back();
      for (const Output output : wanted) {
        // A contact map is large, so it is moved from the backend instead of
        // being allocated here.
        own[output] =
            output == Output::kContacts
                ? Array()
                : Array(OutputShape(output, description, std::ssize(ids)));
      }
    }
    size_t first = 0;
    for (const size_t count : CutIntoBatches(sequences, batch_tokens_)) {
      Forward(model_, workspaces, BatchOf(sequences, first, count),
              BatchOf(decoder_ids, first, count),
              absl::MakeSpan(outputs).subspan(first, count), seconds);
      first += count;
    }
    return absl::OkStatus();
  }));
  return outputs;
}

absl::StatusOr<Array> ModelRunner::LogitsAt(
    absl::Span<const TokenIds> sequences, absl::Span<const int> tokens) const {
  Array logits({0, model_.description.logits});
  ABSL_RETURN_IF_ERROR(Serve([&](const Workspaces& workspaces,
                                 BlockSeconds& seconds) -> absl::Status {
    ABSL_RETURN_IF_ERROR(model_.head);
    ABSL_RETURN_IF_ERROR(CheckTokensAt(model_.description, sequences, tokens));
    size_t first = 0;
    for (const size_t count : CutIntoBatches(sequences, batch_tokens_)) {
      logits.Append(ForwardAt(model_, workspaces,
                              BatchOf(sequences, first, count),
                              tokens.subspan(first, count), seconds));
      first += count;
    }
    return absl::OkStatus();
  }));
  return logits;
}

absl::StatusOr<Array> ModelRunner::RunOperator(std::string_view name,
                                               const Arrays& inputs) const {
  absl::StatusOr<Array> result;
  ABSL_RETURN_IF_ERROR(
      Serve([&](const Workspaces& workspaces, BlockSeconds& /*seconds*/) {
        result = RunNamedOperator(*workspaces.front(), name, inputs);
        return absl::OkStatus();
      }));
  return result;
}

bool ModelRunner::on_accelerator() const {
  return std::ranges::any_of(
      model_.report.devices,
      [](const std::string& device) { return device != kCpu; });
}

}  // namespace esmark::internal
