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

namespace esmark {

// What answers the requests. Planted faults override parts of it.
class RequestHandler {
 public:
  // With `loads_as_asked`, any other model and options would have been honoured
  // too.
  explicit RequestHandler(Engine engine, bool loads_as_asked = false)
      : engine_(std::move(engine)), loads_as_asked_(loads_as_asked) {}
  virtual ~RequestHandler() = default;

  Engine& engine() { return engine_; }
  bool loads_as_asked() const { return loads_as_asked_; }

  // For the reply to `load`, beside the engine's own notes.
  std::map<std::string, std::string>& notes() { return notes_; }

  virtual absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted) {
    return engine_.Run(sequences, wanted);
  }

  // Whether one request always gets the same bits. No accelerator is known to
  // promise that.
  virtual bool repeats_bits() const { return !engine_.on_accelerator(); }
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

// Answers each line of `requests` through `reply`, until they end. A bad
// request gets a refusal, and does not end the conversation.
void Serve(std::istream& requests,
           absl::FunctionRef<void(const std::string&)> reply,
           std::string_view version, HandlerFactory load);

// The same on standard input and output. Whatever else the process prints from
// now on goes to standard error.
void ServeStandardStreams(std::string_view version, HandlerFactory load);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_SERVER_SERVER_H_
