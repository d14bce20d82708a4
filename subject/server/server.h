// The subject's end of the protocol of docs/protocol.md, for our own engine.

#ifndef ESMARK_SUBJECT_SERVER_SERVER_H_
#define ESMARK_SUBJECT_SERVER_SERVER_H_

#include <istream>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/engine.h"

namespace esmark::internal {

// Answers requests with an engine. Subclasses override its methods to inject
// known faults.
class RequestHandler {
 public:
  // Set `loads_as_asked` if the engine is loaded with whatever model and
  // options a request names. The server then reports that it supports
  // "loading".
  explicit RequestHandler(Engine engine, bool loads_as_asked = false)
      : engine_(std::move(engine)), loads_as_asked_(loads_as_asked) {}
  virtual ~RequestHandler() = default;

  Engine& engine() { return engine_; }
  bool loads_as_asked() const { return loads_as_asked_; }

  // Returns the notes that the reply to `load` adds to the engine's own.
  std::map<std::string, std::string>& notes() { return notes_; }

  virtual absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted) {
    return engine_.Run(sequences, wanted);
  }

  // Returns whether the same request always gives bit-identical outputs. No
  // accelerator is known to guarantee that.
  virtual bool is_deterministic() const { return !engine_.on_accelerator(); }
  virtual TokenIds Tokenize(std::string_view text) {
    return esmark::Tokenize(text);
  }

 private:
  Engine engine_;
  bool loads_as_asked_;
  std::map<std::string, std::string> notes_;
};

// Loads what a `load` request asks for.
using HandlerFactory =
    absl::FunctionRef<absl::StatusOr<std::unique_ptr<RequestHandler>>(
        std::string model, EngineOptions options)>;

// Answers each line of `requests` by calling `reply`, until the stream ends. A
// bad request gets an error reply, and serving continues.
void Serve(std::istream& requests,
           absl::FunctionRef<void(const std::string&)> reply,
           std::string_view version, HandlerFactory load);

// Runs Serve() on standard input and output. Anything else that the process
// prints from then on goes to standard error.
void ServeStandardStreams(std::string_view version, HandlerFactory load);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_SERVER_SERVER_H_
