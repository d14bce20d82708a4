// A subject that runs the real engine but simulates faulty hardware, such as
// bit flips or slowdowns. These are not software faults, so the table in
// docs/faults.md does not list them.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/types/span.h"
#include "base/process/environment.h"
#include "base/stopwatch.h"
#include "hw/binding.h"
#include "hw/pinning.h"
#include "hw/topology.h"
#include "subject/server/server.h"

namespace esmark::internal::conformance {
namespace {

constexpr char kUsage[] = R"(Usage: sick_subject AILMENT NUMBER [DEVICE]
  bad-core N   flips a bit whenever it is bound to the Nth allowed core
  flip N       flips a bit in the Nth request alone
  jitter N     flips another bit of every output each time; it denies that if N is 1
  slow N       takes N percent longer
  decay N      takes N percent longer with each request
With DEVICE, it is well on any other. ESMARK_PLUGIN names a plug-in.
)";

struct HardwareFault {
  std::string name;
  int number = 0;
};

void FlipLowestBit(float& value) {
  value = std::bit_cast<float>(std::bit_cast<uint32_t>(value) ^ 1);
}

class SickHandler final : public RequestHandler {
 public:
  SickHandler(Engine engine, HardwareFault ailment, CpuSet bad_core)
      : RequestHandler(std::move(engine)),
        ailment_(std::move(ailment)),
        bad_core_(std::move(bad_core)) {}

  absl::StatusOr<std::vector<Outputs>> Run(
      absl::Span<const TokenIds> sequences,
      absl::Span<const Output> wanted) override {
    const Stopwatch clock;
    ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                          RequestHandler::Run(sequences, wanted));
    ++requests_;
    const auto& [name, number] = ailment_;
    if ((name == "flip" && requests_ == number) ||
        (name == "bad-core" && CpusOfThisThread() == bad_core_)) {
      FlipLowestBit(outputs.back().begin()->second.values.back());
    }
    for (size_t i = 0; name == "jitter" && i < outputs.size(); ++i) {
      std::vector<float>& values = outputs[i].begin()->second.values;
      FlipLowestBit(values[requests_ % values.size()]);
    }
    const int percent = name == "slow"    ? number
                        : name == "decay" ? number * requests_
                                          : 0;
    for (const double end = clock.seconds() * (1 + percent / 100.0);
         clock.seconds() < end;) {
    }
    return outputs;
  }

  bool is_deterministic() const override {
    return ailment_.name != "jitter" || ailment_.number > 0;
  }

 private:
  const HardwareFault ailment_;
  const CpuSet bad_core_;
  int requests_ = 0;
};

int Main(absl::Span<char* const> arguments) {
  HardwareFault ailment;
  if (arguments.size() < 2 ||
      !absl::SimpleAtoi(arguments[1], &ailment.number)) {
    std::cerr << kUsage;
    return 2;
  }
  const std::vector<int> cores =
      PinningOrder(ReadThisMachine().topology, Pinning::kOnePerCore);
  ServeStandardStreams(
      "sick",
      [&](const std::string& model, EngineOptions options)
          -> absl::StatusOr<std::unique_ptr<RequestHandler>> {
        if (arguments.size() == 2 || options.device == arguments[2])
          ailment.name = arguments[0];
        options.plugin = GetEnv({"ESMARK_PLUGIN"}).value_or("");
        ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load(model, options));
        return std::make_unique<SickHandler>(
            std::move(engine), ailment,
            CpuSet{cores[ailment.number % cores.size()]});
      });
  return 0;
}

}  // namespace
}  // namespace esmark::internal::conformance

int main(int argc, char** argv) {
  return esmark::internal::conformance::Main(
      {argv + 1, static_cast<size_t>(argc - 1)});
}
