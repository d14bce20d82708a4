#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/process/interrupt.h"
#include "cli/command.h"
#include "subject/model.h"

namespace esmark::internal::cli {

Action DefineFetch(CLI::App& app) {
  app.description("Fills the hub cache, and prints each model's folder");
  app.footer("Example: esmark fetch esm2-8m esm2-650m");
  auto names = std::make_shared<std::vector<std::string>>();
  app.add_option("MODEL", *names, "Pinned names or hub ids")->required();
  return [names]() -> absl::StatusOr<int> {
    CatchInterrupts();
    for (const std::string& name : *names) {
      ABSL_ASSIGN_OR_RETURN(const Model model, OpenModel(name));
      std::cout << model.folder.string() << "\n";
    }
    return kExitPass;
  };
}

}  // namespace esmark::internal::cli
