#include "subject/server/server.h"

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <istream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "base/stopwatch.h"
#include "base/text/flag_names.h"
#include "base/text/json.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/suite/inspection.h"
#include "result/capability.h"
#include "subject/protocol/fields.h"
#include "subject/server/requests.h"

namespace esmark::internal {
namespace {

bool HasTokenizer(RequestHandler& handler) {
  return handler.engine().description().tokenizer ==
         ModelDescription::Tokenizer::kEsm;
}

std::vector<std::string_view> CapabilitiesOf(RequestHandler& handler) {
  const Engine& engine = handler.engine();
  using enum Capability;
  std::vector<std::string_view> names;
  for (const auto& [capability, supported] :
       {std::pair(kLayers, true),
        {kTokenize, HasTokenizer(handler)},
        {kContacts, engine.has_contact_head()},
        {kOperators, true},
        {kLoading, handler.loads_as_asked()},
        {kSeveralDevices, handler.loads_as_asked() && engine.on_accelerator()},
        {kFallbacks, engine.on_accelerator()},
        {kSameBits, handler.is_deterministic()}}) {
    if (supported) names.push_back(Name(capability));
  }
  return names;
}

// Writes `arrays` to `path` directly. An atomic write would only waste time:
// the reply tells the client when the file is complete, and the file need not
// survive a power cut.
absl::Status WriteOut(const std::string& path, const Arrays& arrays) {
  std::ofstream file(path, std::ios::binary);
  if (file << EncodeArrays(arrays) << std::flush) return absl::OkStatus();
  const std::string cause = std::strerror(errno);
  std::error_code error;
  if (file.is_open() && std::filesystem::is_regular_file(path, error))
    unlink(path.c_str());
  return CannotWrite(path, cause);
}

class Server {
 public:
  Server(std::string_view version, HandlerFactory load)
      : version_(version), load_(load) {}

  Json Answer(std::string_view line) {
    const absl::StatusOr<Json> request = ParseJson(line);
    const absl::StatusOr<Json> answer =
        request.ok() ? Dispatch(*request) : request;
    const absl::Status& status = answer.status();
    Json reply =
        answer.value_or(Json{{"error", WithFlagNames(status.message())},
                             {"unsupported", absl::IsUnimplemented(status) ||
                                                 absl::IsUnavailable(status)},
                             {"bad_input", absl::IsInvalidArgument(status)}});
    reply["ok"] = answer.ok();
    reply["id"] =
        request.ok() && request->contains("id") ? (*request)["id"] : Json();
    return reply;
  }

 private:
  absl::StatusOr<Json> Dispatch(const Json& request) {
    ABSL_ASSIGN_OR_RETURN(const auto op, Required<std::string>(request, "op"));
    if (op == "load") return Load(request);
    if (op != "run" && op != "tokenize" && op != "operator" &&
        op != "inspect" && op != "fallbacks") {
      return absl::UnimplementedError("unknown op " + op);
    }
    if (handler_ == nullptr)
      return absl::FailedPreconditionError("load must come first");
    if (op == "inspect") return Inspect(handler_->engine());
    if (op == "fallbacks") return FindFallbacks();
    if (op == "run") return Run(request);
    return op == "tokenize" ? Tokenize(request) : RunOperator(request);
  }

  absl::StatusOr<Json> Load(const Json& request) {
    if (handler_ != nullptr)
      return absl::FailedPreconditionError("a model is already loaded");
    if (request.value("protocol", Json(1)) != 1) {
      return absl::UnimplementedError("only protocol 1 is spoken");
    }
    EngineOptions options;
    ABSL_ASSIGN_OR_RETURN(auto model,
                          Optional<std::string>(request, "model", "esm2-8m"));
    ABSL_ASSIGN_OR_RETURN(const auto precision,
                          Optional<std::string>(request, "precision", "fp32"));
    ABSL_ASSIGN_OR_RETURN(options.precision, ParsePrecision(precision));
    ABSL_ASSIGN_OR_RETURN(options.device,
                          Optional(request, "device", options.device));
    ABSL_ASSIGN_OR_RETURN(options.threads,
                          Optional(request, "threads", options.threads));
    ABSL_RETURN_IF_ERROR(ReadOptions(request, options));
    ABSL_ASSIGN_OR_RETURN(handler_, load_(std::move(model), options));
    for (const std::string& warning : handler_->engine().report().warnings)
      std::cerr << "warning: " << warning << "\n";
    auto notes = handler_->engine().notes();
    notes.insert(handler_->notes().begin(), handler_->notes().end());
    const auto device_name = notes.extract("device_name");
    Json software = Json::object();
    if (!LibTorchVersion().empty()) software["libtorch"] = LibTorchVersion();
    return Json{{"protocol", 1},
                {"device_name", device_name ? device_name.mapped() : ""},
                {"name", "esmark"},
                {"version", version_},
                {"supports", CapabilitiesOf(*handler_)},
                {"software", software},
                {"notes", notes}};
  }

  absl::StatusOr<Json> FindFallbacks() {
    ABSL_ASSIGN_OR_RETURN(const CpuFallbacks fallbacks,
                          handler_->engine().FindCpuFallbacks());
    return Json{{"fallbacks", fallbacks}};
  }

  absl::StatusOr<Json> Run(const Json& request) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Output> wanted,
                          ReadWanted(request));
    if (absl::c_linear_search(wanted, Output::kContacts) &&
        !handler_->engine().has_contact_head())
      return absl::UnimplementedError("this model has no contact head");
    ABSL_ASSIGN_OR_RETURN(const auto path,
                          Required<std::string>(request, "out"));
    const Stopwatch stopwatch;
    ABSL_ASSIGN_OR_RETURN(const std::vector<TokenIds> sequences,
                          request.contains("texts")
                              ? Encode(request, 1)
                              : ReadSequences(request, "ids"));
    const double tokenizing = stopwatch.seconds();

    ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                          Compute(request, sequences, wanted));
    Arrays arrays;
    for (size_t i = 0; i < outputs.size(); ++i) {
      for (auto& [output, array] : outputs[i]) {
        arrays[absl::StrCat(Name(output), ".", i)] = std::move(array);
      }
    }
    ABSL_RETURN_IF_ERROR(WriteOut(path, arrays));
    Json seconds = Json::object();
    for (const auto& [kind, spent] : handler_->engine().seconds())
      seconds[kind] = spent;
    if (request.contains("texts")) seconds["tokenizer"] = tokenizing;
    Json reply = {
        {"seconds", seconds},
        {"skipped_operations", handler_->engine().skipped_operations()}};
    if (const auto bytes = handler_->engine().PeakDeviceBytes())
      reply["peak_device_bytes"] = *bytes;
    return reply;
  }

  absl::StatusOr<std::vector<Outputs>> Compute(
      const Json& request, absl::Span<const TokenIds> sequences,
      absl::Span<const Output> wanted) {
    if (!request.contains("decoder_ids"))
      return handler_->Run(sequences, wanted);
    ABSL_ASSIGN_OR_RETURN(const std::vector<TokenIds> decoder_ids,
                          ReadSequences(request, "decoder_ids"));
    return handler_->engine().RunWithDecoder(sequences, decoder_ids, wanted);
  }

  absl::StatusOr<Json> Tokenize(const Json& request) {
    ABSL_ASSIGN_OR_RETURN(const int passes, Optional(request, "passes", 1));
    if (passes < 1)
      return absl::InvalidArgumentError("passes must be positive");
    ABSL_ASSIGN_OR_RETURN(const std::vector<TokenIds> ids,
                          Encode(request, passes));
    return Json{{"ids", ids}, {"passes", passes}};
  }

  absl::StatusOr<std::vector<TokenIds>> Encode(const Json& request,
                                               int passes) {
    if (!HasTokenizer(*handler_))
      return absl::UnimplementedError(
          "only ESM-1 and ESM-2 have a tokenizer here; give ids");
    ABSL_ASSIGN_OR_RETURN(const auto texts,
                          Required<std::vector<std::string>>(request, "texts"));
    std::vector<TokenIds> ids(texts.size());
    for (int pass = 0; pass < passes; ++pass) {
      for (size_t i = 0; i < texts.size(); ++i)
        ids[i] = handler_->Tokenize(texts[i]);
    }
    return ids;
  }

  absl::StatusOr<Json> RunOperator(const Json& request) {
    ABSL_ASSIGN_OR_RETURN(const auto name,
                          Required<std::string>(request, "name"));
    ABSL_ASSIGN_OR_RETURN(const auto in, Required<std::string>(request, "in"));
    ABSL_ASSIGN_OR_RETURN(const auto out,
                          Required<std::string>(request, "out"));
    ABSL_ASSIGN_OR_RETURN(const Arrays inputs, ReadArrays(in));
    ABSL_ASSIGN_OR_RETURN(Array y,
                          handler_->engine().RunOperator(name, inputs));
    ABSL_RETURN_IF_ERROR(WriteOut(out, {{"y", std::move(y)}}));
    return Json::object();
  }

  const std::string_view version_;
  const HandlerFactory load_;
  std::unique_ptr<RequestHandler> handler_;
};

}  // namespace

void Serve(std::istream& requests,
           absl::FunctionRef<void(const std::string&)> reply,
           std::string_view version, HandlerFactory load) {
  Server server(version, load);
  for (std::string line; std::getline(requests, line);) {
    if (!absl::StripAsciiWhitespace(line).empty())
      reply(DumpJson(server.Answer(line)));
  }
}

void ServeStandardStreams(std::string_view version, HandlerFactory load) {
  std::ios::sync_with_stdio(false);
  std::FILE* replies = fdopen(dup(STDOUT_FILENO), "w");
  if (replies == nullptr) return;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Serve(
      std::cin,
      [replies](const std::string& line) {
        absl::FPrintF(replies, "%s\n", line);
        std::fflush(replies);
      },
      version, load);
  std::fclose(replies);
}

}  // namespace esmark::internal
