#include <memory>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "cli/command.h"
#include "subject/options.h"
#include "subject/server.h"

namespace esmark {

Action DefineServe(CLI::App& app) {
  app.description("The engine as a subject, on standard input and output");
  app.footer(
      "Flags override the load request.\nExample: esmark bench --vs "
      "'cmd:esmark serve --isa avx2'");
  auto flags = std::make_shared<SubjectOptions>();
  AddEngineFlags(app, flags->model, flags->engine);

  const auto load = [&app, flags](const std::string& model,
                                  const EngineOptions& asked)
      -> absl::StatusOr<std::unique_ptr<Servant>> {
    EngineOptions options = flags->engine;
    options.batch_tokens = asked.batch_tokens;
    if (app.count("--precision") == 0) options.precision = asked.precision;
    if (app.count("--device") == 0) options.device = asked.device;
    if (app.count("--threads") == 0) options.threads = asked.threads;
    ABSL_ASSIGN_OR_RETURN(
        Engine engine,
        Engine::Load(app.count("--model") > 0 ? flags->model : model, options));
    return std::make_unique<Servant>(std::move(engine));
  };
  return [load] {
    ServeStandardStreams(EsmarkCommit().substr(0, 12), load);
    return kExitPass;
  };
}

}  // namespace esmark
