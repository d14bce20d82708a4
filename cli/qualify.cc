#include <memory>

#include "cli/run_flags.h"

namespace esmark {

Action DefineQualify(CLI::App& app) {
  app.description("Conformance and benchmarks, with one verdict");
  app.footer(
      "Example: esmark qualify --level standard --precision bf16 --out bundle");
  auto flags = std::make_shared<RunFlags>(app);
  flags->AddLevelAndWaivers();
  flags->AddRounds();
  return [flags] { return flags->Act(); };
}

}  // namespace esmark
