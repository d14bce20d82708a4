// What esmark's own suites need from an engine in order to test and time it.
// Engine inherits these methods. A program that only runs models needs none.

#ifndef ESMARK_ENGINE_SUITE_HOOKS_H_
#define ESMARK_ENGINE_SUITE_HOOKS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/device/fallbacks.h"
#include "engine/options.h"

namespace esmark {

class Backend;
class Engine;
class ModelRunner;

class SuiteHooks {
 public:
  // As Engine::Load(), on a backend of the caller's making.
  static absl::StatusOr<Engine> LoadOnto(std::unique_ptr<Backend> backend,
                                         const std::string& model,
                                         const EngineOptions& options = {});

  // Runs one of the backend's operators alone, so that it can be checked.
  // docs/protocol.md lists them.
  absl::StatusOr<Array> RunOperator(std::string_view name,
                                    const Arrays& inputs) const;

  // Runs a small batch, and returns the operators that took their tensors to
  // the host to compute.
  absl::StatusOr<CpuFallbacks> FindCpuFallbacks() const;

  // The most memory that the process has held on any one of the model's
  // accelerators, where their runtime tells.
  std::optional<int64_t> PeakDeviceBytes() const;

  // The seconds that the last request spent in each kind of block. It is empty
  // on an accelerator. Read it only while no request runs.
  const std::map<std::string_view, double>& seconds() const;

  // How many of the model's operations the last request did not have to do.
  // Read it only while no request runs.
  double skipped_operations() const;

 protected:
  explicit SuiteHooks(std::unique_ptr<ModelRunner> runner);
  SuiteHooks(SuiteHooks&&) noexcept;
  SuiteHooks& operator=(SuiteHooks&&) noexcept;
  ~SuiteHooks();

  const ModelRunner& runner() const { return *runner_; }

 private:
  std::unique_ptr<ModelRunner> runner_;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_SUITE_HOOKS_H_
