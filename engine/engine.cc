#include "engine/engine.h"

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "engine/device/device.h"
#include "engine/module/loader.h"
#include "engine/module/open_module.h"
#include "engine/runtime/model_runner.h"

namespace esmark {

absl::StatusOr<Engine> Engine::Load(const std::string& model,
                                    const EngineOptions& options) {
  return LoadOnto(/*backend=*/nullptr, model, options);
}

absl::StatusOr<Engine> SuiteHooks::LoadOnto(
    std::unique_ptr<internal::Backend> backend, const std::string& model,
    const EngineOptions& options) {
  ABSL_ASSIGN_OR_RETURN(
      std::unique_ptr<internal::ModelRunner> runner,
      internal::ModelRunner::Load(model, options, std::move(backend)));
  return Engine(std::move(runner));
}

bool Engine::HasAccelerator() {
  const absl::StatusOr<std::vector<std::string>> present =
      internal::Accelerators();
  return present.ok() && !present->empty();
}

Engine::Engine(std::unique_ptr<internal::ModelRunner> runner)
    : SuiteHooks(std::move(runner)) {}

absl::StatusOr<std::vector<Outputs>> Engine::Run(
    absl::Span<const TokenIds> sequences,
    absl::Span<const Output> wanted) const {
  return runner().RunWithDecoder(sequences, {}, wanted);
}

absl::StatusOr<std::vector<Outputs>> Engine::RunWithDecoder(
    absl::Span<const TokenIds> sequences,
    absl::Span<const TokenIds> decoder_sequences,
    absl::Span<const Output> wanted) const {
  return runner().RunWithDecoder(sequences, decoder_sequences, wanted);
}

absl::StatusOr<Array> Engine::LogitsAt(absl::Span<const TokenIds> sequences,
                                       absl::Span<const int> tokens) const {
  return runner().LogitsAt(sequences, tokens);
}

bool Engine::on_accelerator() const { return runner().on_accelerator(); }

bool Engine::has_contact_head() const {
  return runner().model().contact_head.ok();
}

int Engine::batch_tokens() const { return runner().batch_tokens(); }

const ModelShape& Engine::shape() const { return description().shape; }

const ModelDescription& Engine::description() const {
  return runner().model().description;
}

const LoadReport& Engine::report() const { return runner().model().report; }

std::map<std::string, std::string> Engine::notes() const {
  const internal::Backends& backends = runner().model().backends;
  std::map<std::string, std::string> notes;
  for (size_t i = 0; i < backends.size(); ++i) {
    std::map<std::string, std::string> own = backends[i]->notes();
    own.merge(internal::DescribeDevice(report().devices[i]));
    for (const auto& [name, value] : own) {
      std::string& all = notes[name];
      if (!absl::StrContains(all, value))
        absl::StrAppend(&all, all.empty() ? "" : " and ", value);
    }
  }
  notes["devices"] = absl::StrJoin(report().devices, ", ");
  return notes;
}

std::string_view LibTorchVersion() {
  const absl::StatusOr<const internal::LibTorchInstallation*> libtorch =
      internal::SelectedLibTorch();
  if (!libtorch.ok() || !internal::HasModuleFor(**libtorch)) return "";
  return (*libtorch)->version;
}

}  // namespace esmark
