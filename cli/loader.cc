#include "perf/contention/loader.h"

#include <iostream>
#include <memory>
#include <string>

#include "cli/command.h"

namespace esmark::internal::cli {

Action DefineLoader(CLI::App& app) {
  auto database = std::make_shared<std::string>();
  app.add_option("DATABASE", *database)->required();
  return [database] {
    perf::ServeLoader(*database, std::cin, std::cout);
    return kExitPass;
  };
}

}  // namespace esmark::internal::cli
