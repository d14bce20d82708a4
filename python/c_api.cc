// The C functions that esmark/_library.py calls through ctypes. They are
// private to the wheel. They do not use Python's C API, so one shared library
// works with every version of Python.

#include <atomic>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_replace.h"
#include "base/process/interrupt.h"
#include "base/text/json.h"
#include "engine/engine.h"
#include "python/tasks.h"

namespace esmark::internal::python {

// One request. While a thread runs it, another may watch and cancel it.
struct Call {
  std::atomic<bool> cancelled = false;
  Answer answer;
  std::string reply;
  std::unique_ptr<Engine> loaded;
};

namespace {

absl::Status Serve(const Engine* engine, const char* text, Call& call) try {
  const ScopedInterruptFlag scope(call.cancelled);
  ABSL_ASSIGN_OR_RETURN(const Json request, ParseJson(text));
  if (engine != nullptr) return RunTask(*engine, request, call.answer);
  ABSL_ASSIGN_OR_RETURN(Engine loaded, LoadForPython(request, call.answer));
  call.loaded = std::make_unique<Engine>(std::move(loaded));
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory");
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace

extern "C" {

Call* EsmarkNewCall() { return new Call; }
void EsmarkDeleteCall(Call* call) { delete call; }
void EsmarkCancel(Call* call) { call->cancelled = true; }
double EsmarkShareDone(const Call* call) { return call->answer.share_done; }

// Runs a task on `engine`, or loads a model if `engine` is null. Returns a JSON
// reply, which `call` owns.
const char* EsmarkRun(Call* call, const Engine* engine, const char* request) {
  const absl::Status status = Serve(engine, request, *call);
  Json reply = std::move(call->answer.fields);
  reply["status"] = absl::StatusCodeToString(status.code());
  // The Python arguments have the same names as the fields of EngineOptions.
  reply["error"] =
      absl::StrReplaceAll(status.message(), {{"EngineOptions::", ""}});
  reply["warnings"] = call->answer.warnings;
  reply["shapes"] = call->answer.shapes;
  call->reply = DumpJson(reply);
  return call->reply.c_str();
}

const float* EsmarkValues(const Call* call) {
  return call->answer.values.data();
}
Engine* EsmarkTakeEngine(Call* call) { return call->loaded.release(); }
void EsmarkDeleteEngine(Engine* engine) { delete engine; }

}  // extern "C"

}  // namespace esmark::internal::python
