// A subject that runs the fast backend in any number format, on any CPU. Matmul
// instructions that the hardware lacks are emulated, so that every machine can
// test formats that only some run natively.

#include <algorithm>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/kernels/cpu/emulation.h"
#include "subject/server/server.h"

namespace esmark::internal::conformance {
namespace {

int Main(std::string_view name) {
  const auto* traits =
      std::ranges::find(cpu::kFormats, name, &cpu::FormatTraits::name);
  if (traits == cpu::kFormats.end()) {
    std::cerr
        << "Usage: format_subject FORMAT, as in engine/kernels/cpu/format.h\n";
    return 2;
  }
  const auto format = static_cast<cpu::Format>(traits - cpu::kFormats.begin());
  const std::vector<cpu::Isa> isas = cpu::IsasWithEmulation();
  const cpu::Isa& isa = *std::ranges::find_if(
      isas, [&](const cpu::Isa& each) { return each.Has(format); });
  ServeStandardStreams(
      name,
      [&](const std::string& model, const EngineOptions& options)
          -> absl::StatusOr<std::unique_ptr<RequestHandler>> {
        ABSL_ASSIGN_OR_RETURN(
            Engine engine,
            Engine::LoadOnto(cpu::NewBackend(isa, format, options.threads),
                             model, options));
        return std::make_unique<RequestHandler>(std::move(engine));
      });
  return 0;
}

}  // namespace
}  // namespace esmark::internal::conformance

int main(int argc, char** argv) {
  return esmark::internal::conformance::Main(argc == 2 ? argv[1] : "");
}
