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

namespace esmark::perf {

// Worker processes that screen a database, and pass a few of its sequences on
// to an engine. They have most of the work on purpose: while the engine is the
// slow stage, starved workers cost nothing that can be measured.
//
// They are spawned, not forked, so no library's state or fork handler comes
// with them.
class LoaderPool {
 public:
  using Consumer = absl::FunctionRef<absl::Status(const std::string& protein)>;

  // The database is mutants of `peptides`. Empty `cpus` are the caller's.
  static absl::StatusOr<std::unique_ptr<LoaderPool>> Start(
      const std::filesystem::path& esmark, int loaders, const CpuSet& cpus,
      absl::Span<const std::string> peptides, uint32_t seed);

  // Runs a round, and returns the residues that were screened. `consume` is
  // called by one thread at a time, while the other workers go on.
  absl::StatusOr<double> Run(const ModelCost& cost, uint32_t seed,
                             Consumer consume);

  std::vector<pid_t> Processes() const;
  // The workers' masks together, as the system has them now.
  CpuSet Cpus() const;

 private:
  explicit LoaderPool(TempFolder folder) : folder_(std::move(folder)) {}

  const TempFolder folder_;
  std::vector<std::string> database_;
  size_t residues_ = 0;
  std::vector<std::unique_ptr<Subprocess>> workers_;
};

}  // namespace esmark::perf

#endif  // ESMARK_PERF_CONTENTION_LOADER_POOL_H_
