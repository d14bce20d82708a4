// Runs an ESM model, or one of the other classes of docs/loading.md.
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("esm2-8m"));
//   ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
//                         engine.Run({Tokenize("MKTAYIAK")}, {Output::kMean}));
//   const Array& embedding = outputs[0].at(Output::kMean);

#ifndef ESMARK_ENGINE_ENGINE_H_
#define ESMARK_ENGINE_ENGINE_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/load/load_report.h"
#include "engine/options.h"
#include "engine/outputs.h"
#include "engine/suite/hooks.h"
#include "engine/text/tokenizer.h"

namespace esmark {

// A loaded model. Several threads may run requests on it at once. They share
// its weights, and each running request has its own buffers and its own
// EngineOptions::threads threads.
//
// Nothing here throws. Bad input is InvalidArgument. Missing weights, hardware
// or LibTorch are Unavailable. Options that no backend offers are
// Unimplemented.
class Engine : public SuiteHooks {
 public:
  // `model` is a name such as "esm2-650m", a hub id, or a folder.
  static absl::StatusOr<Engine> Load(const std::string& model,
                                     const EngineOptions& options = {});

  // Whether there is a device besides the CPU, built in or from a plug-in.
  static bool HasAccelerator();

  Engine(Engine&&) noexcept = default;
  Engine& operator=(Engine&&) noexcept = default;

  // Returns the `wanted` outputs of each sequence, in order. Sequences are
  // taken as they are: nothing is added, and no id is padding.
  absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences,
      absl::Span<const Output> wanted) const;

  // The same for an encoder-decoder model. The rows are the decoder's.
  absl::StatusOr<std::vector<Outputs>> RunWithDecoder(
      absl::Span<const TokenIds> sequences,
      absl::Span<const TokenIds> decoder_sequences,
      absl::Span<const Output> wanted) const;

  // Returns [sequences, logits]: for each sequence, the logits of one of its
  // tokens. That is quicker than having all of them.
  absl::StatusOr<Array> LogitsAt(absl::Span<const TokenIds> sequences,
                                 absl::Span<const int> tokens) const;

  // Whether any part of the model is on a device other than the CPU.
  bool on_accelerator() const;

  // Whether it offers Output::kContacts.
  bool has_contact_head() const;

  // The most tokens that share a batch.
  int batch_tokens() const;

  const ModelShape& shape() const;
  const ModelDescription& description() const;

  // Where each tensor came from, and where it went.
  const LoadReport& report() const;

  // What really runs, such as the backend and the instruction set.
  std::map<std::string, std::string> notes() const;

 private:
  friend class SuiteHooks;

  explicit Engine(std::unique_ptr<ModelRunner> runner);
};

// The version of the LibTorch that this process uses, or would load if it
// needed one. Empty if there is none that it has a module for.
std::string_view LibTorchVersion();

}  // namespace esmark

#endif  // ESMARK_ENGINE_ENGINE_H_
