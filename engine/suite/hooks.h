// The methods that esmark's own suites need in order to test and time an
// engine. Engine inherits them. A program that only runs models does not need
// them.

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

namespace internal {
class Backend;
class ModelRunner;
}  // namespace internal

class Engine;

// Released programs know this type by its name in `esmark`.
using Backend = internal::Backend;

class SuiteHooks {
 public:
  // Loads a model like Engine::Load(), but onto a backend that the caller
  // supplies.
  static absl::StatusOr<Engine> LoadOnto(std::unique_ptr<Backend> backend,
                                         const std::string& model,
                                         const EngineOptions& options = {});

  // Runs one of the backend's operators in isolation, so that it can be
  // checked. docs/protocol.md lists the operators.
  absl::StatusOr<Array> RunOperator(std::string_view name,
                                    const Arrays& inputs) const;

  // Runs a small batch, and returns the operators that fell back from the
  // accelerator to the CPU.
  absl::StatusOr<CpuFallbacks> FindCpuFallbacks() const;

  // Returns the peak memory that the process has held on any one of the model's
  // accelerators, or nullopt if no device's runtime reports it.
  std::optional<int64_t> PeakDeviceBytes() const;

  // Returns the seconds that the last request spent in each kind of block. The
  // map is empty on an accelerator. Call this only while no request is running.
  const std::map<std::string_view, double>& seconds() const;

  // Returns how many of the model's arithmetic operations the backend avoided
  // in the last request. Call this only while no request is running.
  double skipped_operations() const;

 protected:
  explicit SuiteHooks(std::unique_ptr<internal::ModelRunner> runner);
  SuiteHooks(SuiteHooks&&) noexcept;
  SuiteHooks& operator=(SuiteHooks&&) noexcept;
  ~SuiteHooks();

  const internal::ModelRunner& runner() const { return *runner_; }

 private:
  std::unique_ptr<internal::ModelRunner> runner_;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_SUITE_HOOKS_H_
