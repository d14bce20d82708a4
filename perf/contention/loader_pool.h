#ifndef ESMARK_PERF_CONTENTION_LOADER_POOL_H_
#define ESMARK_PERF_CONTENTION_LOADER_POOL_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/process/subprocess.h"
#include "engine/models/description.h"
#include "result/machine.h"

namespace esmark::internal::perf {

// Worker processes that screen a database, and pass a few of its sequences on
// to an engine. The workers get most of the work on purpose: if the engine were
// the bottleneck, starving the workers of CPU would have no measurable effect.
//
// They are spawned rather than forked, so they inherit no library's state or
// fork handlers.
class LoaderPool {
 public:
  using Consumer = absl::FunctionRef<absl::Status(const std::string& protein)>;

  // Starts `loaders` workers on a database of mutants of `peptides`. If `cpus`
  // is empty, they inherit the caller's affinity mask.
  static absl::StatusOr<std::unique_ptr<LoaderPool>> Start(
      const std::filesystem::path& esmark, int loaders, const CpuSet& cpus,
      absl::Span<const std::string> peptides, uint32_t seed);

  // Runs a round, and returns the number of residues screened. `consume` is
  // called by one thread at a time, while the other workers keep running.
  absl::StatusOr<double> Run(const ModelCost& cost, uint32_t seed,
                             Consumer consume);

  std::vector<pid_t> Processes() const;
  // Returns the union of the workers' current affinity masks.
  CpuSet Cpus() const;

 private:
  explicit LoaderPool(TempFolder folder) : folder_(std::move(folder)) {}

  const TempFolder folder_;
  std::vector<std::string> database_;
  size_t residues_ = 0;
  std::vector<std::unique_ptr<Subprocess>> workers_;
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_CONTENTION_LOADER_POOL_H_
