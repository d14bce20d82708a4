#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/process/interrupt.h"
#include "base/text/printable.h"
#include "cli/command.h"
#include "engine/jobs/merge_job.h"

namespace esmark::internal::cli {

Action DefineMerge(CLI::App& app) {
  app.description("Joins the shards of an embed or contacts job");
  app.footer("Example: esmark merge part-*.h5 -o vectors.h5");
  struct Flags {
    std::vector<std::filesystem::path> shards;
    std::filesystem::path out;
  };
  auto flags = std::make_shared<Flags>();
  app.add_option("FILE", flags->shards, "All shards, in any order")->required();
  app.add_option("-o,--out", flags->out, "A .safetensors, .h5 or .npz file")
      ->type_name("FILE")
      ->required();
  return [flags]() -> absl::StatusOr<int> {
    CatchInterrupts();
    ABSL_ASSIGN_OR_RETURN(const std::string summary,
                          jobs::MergeShards(flags->shards, flags->out));
    std::cout << Printable(summary) << "\n";
    return kExitPass;
  };
}

}  // namespace esmark::internal::cli
