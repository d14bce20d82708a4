#include <memory>

#include "cli/run_flags.h"

namespace esmark::internal::cli {

Action DefineConform(CLI::App& app) {
  app.description("Checks that the outputs are right, without timing anything");
  app.footer(
      "Example: esmark conform --subject transformers --filter 'parity/*'");
  auto flags = std::make_shared<RunFlags>(app);
  flags->AddLevelAndWaivers();
  flags->AddFilterAndList();
  flags->AddFasta(
      "Also check the subject on these proteins, as parity/MODEL/custom");
  return [flags] { return flags->Execute(); };
}

}  // namespace esmark::internal::cli
