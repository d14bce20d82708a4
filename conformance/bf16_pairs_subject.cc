// The fast backend with bf16 products, on any CPU. Where the hardware has none
// they are emulated, so that every machine tests what only some will run.

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "engine/kernels/cpu/backend.h"
#include "subject/server.h"

namespace esmark {
namespace {

absl::StatusOr<std::unique_ptr<Servant>> Load(const std::string& model,
                                              const EngineOptions& options) {
  ABSL_ASSIGN_OR_RETURN(
      Engine engine,
      Engine::LoadOnto(
          cpu::NewBackend(cpu::AvailableIsas().front(), cpu::Format::kBf16Pairs,
                          options.threads),
          model, options));
  return std::make_unique<Servant>(std::move(engine));
}

}  // namespace
}  // namespace esmark

int main() { esmark::ServeStandardStreams("with bf16 pairs", esmark::Load); }
