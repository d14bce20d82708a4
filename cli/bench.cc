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
  app.add_option("--vs-precision", flags->request().peer_precision,
                 "The precision of those subjects. Default: the same")
      ->transform(
          CLI::IsMember({"fp32", "bf16", "fp16", "int8"}, CLI::ignore_case))
      ->needs("--vs");
  flags->request().search_tunings = true;
  app.add_flag(
      "!--no-tuning", flags->request().search_tunings,
      "Take the settings that each subject lists first, and try no others");
  return [flags] { return flags->Act(); };
}

}  // namespace esmark
