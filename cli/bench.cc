#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/flags.h"
#include "cli/run_flags.h"
#include "subject/options.h"

namespace esmark {

Action DefineBench(CLI::App& app) {
  app.description("Benchmarks alone");
  app.footer("Example: esmark bench --filter 'throughput/*' --vs openvino");
  auto flags = std::make_shared<RunFlags>(app);
  flags->AddFilterAndList();
  flags->AddRounds();
  RunRequest& request = flags->request();
  app.add_option("--vs", request.peers,
                 "A subject to interleave and compare with; may be repeated")
      ->take_all()
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--vs-precision",
         [&request](const std::string& name) {
           request.peer_precision = NumberFormat(name);
         },
         "The precision of those subjects. Default: the same")
      ->transform(IsPrecision())
      ->needs("--vs");
  request.search_tunings = true;
  app.add_flag_callback(
      "--no-tuning", [&request] { request.search_tunings = false; },
      "Take the settings that each subject lists first, and try no others");
  CLI::Option* gate = app.add_flag("--gate", request.gate,
                                   "Fail if slower than the one --vs subject, "
                                   "such as an earlier build")
                          ->needs("--vs");
  AddDuration(app, "--gate-time", request.gate_seconds,
              "How long a gate may sample each workload (45s)")
      ->needs(gate);
  AddThreshold(app, request.threshold)->needs(gate);
  AddStrict(app, request.strict)->needs(gate);
  gate->excludes("--rounds");
  return [flags]() -> absl::StatusOr<int> {
    if (flags->request().gate && flags->request().peers.size() != 1)
      return absl::InvalidArgumentError("--gate takes one --vs");
    return flags->Act();
  };
}

}  // namespace esmark
