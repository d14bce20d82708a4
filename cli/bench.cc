#include <memory>

#include "cli/run_flags.h"

namespace esmark {

Action DefineBench(CLI::App& app) {
  app.description("Benchmarks alone");
  app.footer("Example: esmark bench --filter 'throughput/*' --vs openvino");
  auto flags = std::make_shared<RunFlags>(app);
  flags->AddFilterAndList();
  flags->AddRounds();
  app.add_option("--vs", flags->request().peers,
                 "A subject to interleave and compare with; may be repeated")
      ->take_all()
      ->allow_extra_args(false);
  return [flags] { return flags->Act(); };
}

}  // namespace esmark
