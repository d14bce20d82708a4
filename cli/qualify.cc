#include <memory>

#include "cli/flags.h"
#include "cli/run_flags.h"

namespace esmark::internal::cli {

Action DefineQualify(CLI::App& app) {
  app.description(
      "Checks the outputs and measures speed, and gives one verdict");
  app.footer(
      "Example: esmark qualify --level standard --precision bf16 --out bundle");
  auto flags = std::make_shared<RunFlags>(app);
  flags->AddLevelAndWaivers();
  flags->AddRounds();
  qualify::RunRequest& request = flags->request();
  AddDuration(
      app, "--soak", request.soak_seconds,
      "Then repeat checked work under full load for so long, such as 10m");
  CLI::Option* baseline =
      app.add_option("--baseline", request.baseline, "Fail if slower than this")
          ->group("Judging speed")
          ->type_name("RESULT");
  AddThreshold(app, request.threshold)
      ->group(baseline->get_group())
      ->needs(baseline);
  AddStrict(app, request.strict)->group(baseline->get_group())->needs(baseline);
  return [flags] { return flags->Execute(); };
}

}  // namespace esmark::internal::cli
