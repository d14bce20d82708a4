// Runs an ESM model, or one of the other classes of docs/loading.md.
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("esm2-8m"));
//   ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
//                         engine.Run({Tokenize("MKTAYIAK")}, {Output::kMean}));
//   const Array& embedding = outputs[0].at(Output::kMean);

#ifndef ESMARK_ENGINE_ENGINE_H_
#define ESMARK_ENGINE_ENGINE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/device/fallbacks.h"
#include "engine/load/load_report.h"
#include "engine/options.h"
#include "engine/outputs.h"
#include "engine/text/tokenizer.h"

namespace esmark {

class Backend;
struct LoadedModel;

// Use an engine from one thread at a time; it has threads of its own. Nothing
// here throws. Bad input is InvalidArgument, missing weights or hardware are
// Unavailable, and options that no backend offers are Unimplemented.
class Engine {
 public:
  // `model` is a name such as "esm2-650m", a hub id, or a folder.
  static absl::StatusOr<Engine> Load(const std::string& model,
                                     const EngineOptions& options = {});

  // For esmark's own suites: the same on a backend of the caller's making.
  static absl::StatusOr<Engine> LoadOnto(std::unique_ptr<Backend> backend,
                                         const std::string& model,
                                         const EngineOptions& options = {});

  // Whether there is a device besides the CPU, built in or from a plug-in.
  static bool HasAccelerator();

  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  // Returns the `wanted` outputs of each sequence, in order. Sequences are
  // taken as they are: nothing is added, and no id is padding.
  absl::StatusOr<std::vector<Outputs>> Run(absl::Span<const TokenIds> sequences,
                                           absl::Span<const Output> wanted);

  // The same for an encoder-decoder model. The rows are the decoder's.
  absl::StatusOr<std::vector<Outputs>> RunWithDecoder(
      absl::Span<const TokenIds> sequences,
      absl::Span<const TokenIds> decoder_sequences,
      absl::Span<const Output> wanted);

  // Returns [sequences, logits]: for each sequence, the logits of one of its
  // tokens. That is quicker than having all of them.
  absl::StatusOr<Array> LogitsAt(absl::Span<const TokenIds> sequences,
                                 absl::Span<const int> tokens);

  // Runs one of the backend's operators alone, so that it can be checked.
  // docs/protocol.md lists them.
  absl::StatusOr<Array> RunOperator(std::string_view name,
                                    const Arrays& inputs);

  // Runs a small batch, and returns the operators that took their tensors to
  // the host to compute.
  absl::StatusOr<CpuFallbacks> FindCpuFallbacks();

  // The most memory that it has held on any one accelerator, where their
  // runtime tells.
  std::optional<int64_t> PeakDeviceBytes() const;

  // Whether any part of the model is on a device other than the CPU.
  bool on_accelerator() const;

  // Whether it offers Output::kContacts.
  bool has_contact_head() const;

  // The most tokens that share a batch.
  int batch_tokens() const { return batch_tokens_; }

  const ModelShape& shape() const;
  const ModelDescription& description() const;

  // Where each tensor came from, and where it went.
  const LoadReport& report() const;

  // What really runs, such as the instruction set, and the library's version.
  std::map<std::string, std::string> notes() const;

  // The seconds that the last Run() spent in each kind of block. Empty on an
  // accelerator.
  const std::map<std::string_view, double>& seconds() const { return seconds_; }

 private:
  Engine(std::unique_ptr<LoadedModel> model, int batch_tokens);

  std::unique_ptr<LoadedModel> model_;
  int batch_tokens_;
  std::map<std::string_view, double> seconds_;
};

// The version of the LibTorch that this was built against.
std::string_view LibTorchVersion();

}  // namespace esmark

#endif  // ESMARK_ENGINE_ENGINE_H_
