#include "qualify/verify.h"

#include <cstddef>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "cli/command.h"
#include "qualify/plan.h"
#include "report/render/summary.h"
#include "report/render/text.h"

namespace esmark {
namespace {

constexpr size_t kMaxObjections = 15;

absl::StatusOr<int> VerifyFolder(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const Bundle bundle, ReadBundle(path));
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> objections,
                        WithContext(path, Verify(bundle)));
  if (objections.empty()) {
    std::cout << RenderSummary(bundle.result)
              << "Verified: every error and status follows from the bundle's "
                 "evidence.\n"
                 "This cannot prove its timings, or its origin: which subject "
                 "and machine made it.\n";
    return ExitCode(bundle.result.verdict);
  }
  std::cout
      << "REJECTED: the bundle's records do not follow from its evidence\n";
  for (const std::string& objection :
       absl::MakeSpan(objections).subspan(0, kMaxObjections)) {
    std::cout << "  " << Printable(objection) << "\n";
  }
  if (objections.size() > kMaxObjections)
    std::cout << "  and " << objections.size() - kMaxObjections << " more\n";
  if (bundle.result.suite != SuiteDigest()) {
    std::cout << "It says that it was made with other case lists or budgets "
                 "than this esmark's.\n";
  }
  return kExitFail;
}

}  // namespace

Action DefineVerify(CLI::App& app) {
  app.description("Derives a bundle's verdict again, offline");
  app.footer("Example: esmark verify bundle");
  auto path = std::make_shared<std::string>();
  app.add_option("RESULT", *path, "A result folder, or its result.json")
      ->required();
  return [path] { return VerifyFolder(*path); };
}

}  // namespace esmark
