#ifndef ESMARK_ENGINE_RUNTIME_MODEL_RUNNER_H_
#define ESMARK_ENGINE_RUNTIME_MODEL_RUNNER_H_

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/load/load.h"
#include "engine/options.h"
#include "engine/outputs.h"
#include "engine/runtime/forward.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {

// The implementation of Engine: a loaded model, and a pool of workspaces that
// requests borrow. This class converts exceptions to statuses. Its const
// methods are thread-safe, and behave like Engine's methods of the same names.
class ModelRunner {
 public:
  // If `backend` is null, the backends are chosen by `options`.
  static absl::StatusOr<std::unique_ptr<ModelRunner>> Load(
      const std::string& model, EngineOptions options,
      std::unique_ptr<Backend> backend = nullptr);

  absl::StatusOr<std::vector<Outputs>> RunWithDecoder(
      absl::Span<const TokenIds> sequences,
      absl::Span<const TokenIds> decoder_sequences,
      absl::Span<const Output> wanted) const;
  absl::StatusOr<Array> LogitsAt(absl::Span<const TokenIds> sequences,
                                 absl::Span<const int> tokens) const;
  absl::StatusOr<Array> RunOperator(std::string_view name,
                                    const Arrays& inputs) const;

  const LoadedModel& model() const { return model_; }
  int batch_tokens() const { return batch_tokens_; }
  bool on_accelerator() const;

  // Read these only while no request runs.
  const BlockSeconds& last_seconds() const { return last_seconds_; }
  double last_skipped_operations() const { return last_skipped_operations_; }

 private:
  using Request =
      absl::FunctionRef<absl::Status(const Workspaces&, BlockSeconds&)>;

  ModelRunner() = default;

  absl::Status FindAndLoad(const std::string& name,
                           const EngineOptions& options,
                           std::unique_ptr<Backend> backend);

  // Runs `request` on idle workspaces, or on new ones if all are in use.
  absl::Status Serve(Request request) const;

  LoadedModel model_;
  int batch_tokens_ = 0;

  mutable std::mutex mutex_;  // Guards the three below.
  mutable std::vector<Workspaces> idle_workspaces_;
  mutable BlockSeconds last_seconds_;
  mutable double last_skipped_operations_ = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_RUNTIME_MODEL_RUNNER_H_
