#include <iostream>
#include <memory>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/text/json.h"
#include "base/text/printable.h"
#include "cli/command.h"
#include "engine/suite/inspection.h"
#include "report/text/inspection.h"
#include "subject/options.h"

namespace esmark::internal::cli {

Action DefineInspect(CLI::App& app) {
  app.description(
      "Loads a model, and tells where each tensor came from and went");
  app.footer(
      "Example: esmark inspect esm2-8m --architecture "
      "EsmForTokenClassification --init-missing 1");
  auto flags = std::make_shared<SubjectOptions>();
  AddEngineFlags(app, flags->model, flags->engine);
  AddHeadFlags(app, flags->engine);
  app.add_option("MODEL", flags->model, "As --model")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->excludes("--model");
  const CLI::Option* as_json = app.add_flag("--json", "Print JSON");
  return [flags, as_json]() -> absl::StatusOr<int> {
    ABSL_ASSIGN_OR_RETURN(const Engine engine,
                          Engine::Load(flags->model, flags->engine));
    for (const std::string& warning : engine.report().warnings)
      std::cerr << "warning: " << Printable(warning) << "\n";
    std::cout << (*as_json ? DumpJson(Inspect(engine), 1) + "\n"
                           : report::RenderInspection(engine));
    return kExitPass;
  };
}

}  // namespace esmark::internal::cli
