#include "perf/contention/loader_pool.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/threads/concurrently.h"
#include "conformance/corpus.h"
#include "engine/text/tokenizer.h"
#include "hw/binding.h"
#include "hw/bound_process.h"
#include "subject/model.h"

namespace esmark::internal::perf {
namespace {

constexpr size_t kRecords = 40'000;
constexpr int kStepsPerRound = 3;
// A worker does one scan for every this many operations that embedding a
// sequence takes. That makes the scans take much longer than the embedding.
constexpr double kOperationsPerScan = 1e7;
constexpr double kMostScans = 2000;
constexpr absl::Duration kPatience = absl::Minutes(10);

}  // namespace

absl::StatusOr<std::unique_ptr<LoaderPool>> LoaderPool::Start(
    const std::filesystem::path& esmark, int loaders, const CpuSet& cpus,
    absl::Span<const std::string> peptides, uint32_t seed) {
  ABSL_ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  const std::filesystem::path file = folder.path() / "database.txt";
  auto pool = absl::WrapUnique(new LoaderPool(std::move(folder)));
  std::mt19937 random(seed);
  for (size_t i = 0; i < kRecords; ++i) {
    pool->residues_ += pool->database_
                           .emplace_back(conformance::Mutate(
                               peptides[i % peptides.size()], random))
                           .size();
  }
  ABSL_RETURN_IF_ERROR(
      WriteFileAtomically(file, absl::StrJoin(pool->database_, "\n")));
  for (int i = 0; i < loaders; ++i) {
    ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Subprocess> worker,
                          StartOn(cpus, {esmark, "loader", file}));
    pool->workers_.push_back(std::move(worker));
  }
  return pool;
}

absl::StatusOr<double> LoaderPool::Run(const ModelCost& cost, uint32_t seed,
                                       Consumer consume) {
  const auto scans = static_cast<size_t>(
      std::clamp(cost.Flops(database_.front().size()) / kOperationsPerScan, 1.0,
                 kMostScans));
  std::mutex consuming;
  ABSL_RETURN_IF_ERROR(
      RunConcurrently(workers_.size(), [&](size_t worker) -> absl::Status {
        std::mt19937 random(seed + worker);
        for (int step = 0; step < kStepsPerRound; ++step) {
          const size_t record = random() % database_.size();
          const TokenIds ids = Tokenize(database_[record]);
          const absl::StatusOr<std::string> reply = workers_[worker]->Exchange(
              absl::StrCat(scans, " ", record), kPatience);
          if (absl::IsCancelled(reply.status())) return reply.status();
          // A broken loader is not the subject's fault, so it is an internal
          // error.
          if (!reply.ok() || *reply != absl::StrCat(scans * residues_, " ",
                                                    absl::StrJoin(ids, " "))) {
            return absl::InternalError(absl::StrCat(
                "a loader ",
                reply.ok() ? "gave wrong ids" : reply.status().message()));
          }
          const std::scoped_lock lock(consuming);
          ABSL_RETURN_IF_ERROR(consume(database_[record]));
        }
        return absl::OkStatus();
      }));
  return static_cast<double>(workers_.size() * kStepsPerRound * scans *
                             residues_);
}

std::vector<pid_t> LoaderPool::Processes() const {
  std::vector<pid_t> pids;
  pids.reserve(workers_.size());
  for (const auto& worker : workers_) pids.push_back(worker->pid());
  return pids;
}

CpuSet LoaderPool::Cpus() const {
  CpuSet cpus;
  for (const pid_t pid : Processes()) cpus.merge(CpusOfProcess(pid));
  return cpus;
}

}  // namespace esmark::internal::perf
