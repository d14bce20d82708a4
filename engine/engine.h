// Engine loads a model and runs forward passes on token ids. The model is ESM,
// or one of the other classes that docs/loading.md lists.
//
// Example:
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("esm2-8m"));
//   ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
//                         engine.Run({Tokenize("MKTAYIAK")}, {Output::kMean}));
//   const Array& embedding = outputs[0].at(Output::kMean);
//
// Run() is the low-level interface. To work with protein strings, pass the
// Engine to the functions of embed.h, score.h, likelihood.h, contacts.h or
// predict.h. options.h describes the options, and outputs.h the outputs.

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

// A loaded model. It can be moved, but not copied.
//
// Thread safety: several threads may run requests on one Engine at once. They
// share its weights, and each running request has its own buffers and its own
// EngineOptions::threads threads.
//
// Errors: failures are returned as statuses, never thrown. The usual codes are:
//   InvalidArgument    The input, an option or a model's file is invalid.
//   Unavailable        The weights, the hardware or LibTorch are missing.
//   Unimplemented      No backend supports the options.
//   ResourceExhausted  Memory ran out.
class Engine : public SuiteHooks {
 public:
  // Loads `model`, which is a name such as "esm2-650m", a Hugging Face Hub id,
  // or the path of a folder. May download the model's files.
  static absl::StatusOr<Engine> Load(const std::string& model,
                                     const EngineOptions& options = {});

  // Returns whether there is a device other than the CPU, either built in or
  // from a plug-in.
  static bool HasAccelerator();

  Engine(Engine&&) noexcept = default;
  Engine& operator=(Engine&&) noexcept = default;

  // Runs the model and returns the `wanted` outputs of each sequence, in order.
  // The sequences may differ in length, and are batched automatically. Their
  // ids are used as given: no cls or eos is added, and no id counts as padding.
  //
  // Returns InvalidArgument if a sequence is empty or too long, if an id is
  // outside the vocabulary, or if the model lacks the head for a wanted output.
  absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences,
      absl::Span<const Output> wanted) const;

  // Like Run(), but for an encoder-decoder model, with one decoder sequence for
  // each of `sequences`. The rows of the outputs are the decoder's tokens.
  absl::StatusOr<std::vector<Outputs>> RunWithDecoder(
      absl::Span<const TokenIds> sequences,
      absl::Span<const TokenIds> decoder_sequences,
      absl::Span<const Output> wanted) const;

  // Returns an array of shape [sequences, logits], whose row i has the logits
  // at index `tokens[i]` of `sequences[i]`. This is faster than computing every
  // token's logits with Run().
  //
  // Besides Run()'s errors, returns InvalidArgument unless each sequence has
  // one index within range, or if the model has a decoder or pools its tokens.
  absl::StatusOr<Array> LogitsAt(absl::Span<const TokenIds> sequences,
                                 absl::Span<const int> tokens) const;

  // Returns whether any part of the model is on a device other than the CPU.
  bool on_accelerator() const;

  // Returns whether the model can compute Output::kContacts.
  bool has_contact_head() const;

  // Returns the maximum number of tokens in a batch. A longer sequence runs
  // alone.
  int batch_tokens() const;

  const ModelShape& shape() const;
  const ModelDescription& description() const;

  // Returns where each tensor was loaded from, and where it was placed.
  const LoadReport& report() const;

  // Returns what the engine actually runs on, under keys such as "backend",
  // "isa" (the instruction set) and "devices".
  std::map<std::string, std::string> notes() const;

 private:
  friend class SuiteHooks;

  explicit Engine(std::unique_ptr<internal::ModelRunner> runner);
};

// Returns the version of the LibTorch that this process uses, or would load if
// it needed one. Returns an empty string if there is no LibTorch for which
// esmark has a module.
std::string_view LibTorchVersion();

}  // namespace esmark

#endif  // ESMARK_ENGINE_ENGINE_H_
