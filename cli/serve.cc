#include <memory>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "cli/command.h"
#include "subject/options.h"
#include "subject/protocol/load_options.h"
#include "subject/server/server.h"

namespace esmark::internal::cli {

Action DefineServe(CLI::App& app) {
  app.description(
      "Runs the engine as a system under test, speaking JSON lines on standard "
      "input and output");
  app.footer(
      "Flags override the load request.\nExample: esmark bench --vs "
      "'cmd:esmark serve --isa avx2'");
  auto flags = std::make_shared<SubjectOptions>();
  AddEngineFlags(app, flags->model, flags->engine);
  AddHeadFlags(app, flags->engine);

  const auto load = [&app, flags](const std::string& model,
                                  EngineOptions options)
      -> absl::StatusOr<std::unique_ptr<RequestHandler>> {
    const EngineOptions& given = flags->engine;
    const Precision asked = options.precision;
    options.backend = given.backend;
    options.isa = given.isa;
    options.libtorch = given.libtorch;
    options.plugin = given.plugin;
    options.adapter = given.adapter;
    if (app.count("--precision") > 0) options.precision = given.precision;
    if (app.count("--device") > 0) options.device = given.device;
    if (app.count("--threads") > 0) options.threads = given.threads;
    const Labels overrides = LoadOptionsOf(given);
    ABSL_RETURN_IF_ERROR(ApplyLoadOptions(overrides, options));
    const bool fixed_model = app.count("--model") + app.count("--adapter") > 0;
    ABSL_ASSIGN_OR_RETURN(
        Engine engine,
        Engine::Load(fixed_model ? flags->model : model, options));
    auto handler = std::make_unique<RequestHandler>(
        std::move(engine),
        /*loads_as_asked=*/!fixed_model && overrides.empty());
    if (const Precision real = EnginePrecision(options.precision);
        real != asked)
      handler->notes()["precision"] = Name(real);
    return handler;
  };
  return [load] {
    ServeStandardStreams(EsmarkCommit().substr(0, 12), load);
    return kExitPass;
  };
}

}  // namespace esmark::internal::cli
