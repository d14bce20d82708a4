#include "perf/meters/device_ceiling.h"

#include <iostream>
#include <memory>
#include <string>

#include "cli/command.h"
#include "subject/options.h"

namespace esmark::internal::cli {

Action DefineDeviceCeiling(CLI::App& app) {
  auto flags = std::make_shared<SubjectOptions>();
  AddEngineFlags(app, flags->model, flags->engine);
  return [flags] {
    for (std::string request; std::getline(std::cin, request);)
      std::cout << perf::AnswerDeviceCeiling(flags->engine) << "\n"
                << std::flush;
    return kExitPass;
  };
}

}  // namespace esmark::internal::cli
