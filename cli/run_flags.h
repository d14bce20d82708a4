// The flags and the action that `qualify`, `conform` and `bench` share.

#ifndef ESMARK_CLI_RUN_FLAGS_H_
#define ESMARK_CLI_RUN_FLAGS_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/command.h"
#include "qualify/request.h"

namespace esmark::internal::cli {

class RunFlags {
 public:
  // Adds the flags that all three have. The command is the name of `app`.
  explicit RunFlags(CLI::App& app);

  void AddLevelAndWaivers();
  void AddFilterAndList();
  void AddFasta(const std::string& description);
  void AddRounds();

  qualify::RunRequest& request() { return request_; }

  // With --list, prints the ids. Otherwise carries out the run and writes its
  // bundle. Returns the exit code.
  absl::StatusOr<int> Execute();

 private:
  absl::Status ReadOwnProteins();

  CLI::App& app_;
  qualify::RunRequest request_;
  std::string out_;
  std::optional<std::string> fasta_;
  bool list_ = false;
};

}  // namespace esmark::internal::cli

#endif  // ESMARK_CLI_RUN_FLAGS_H_
