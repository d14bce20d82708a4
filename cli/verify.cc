#include "qualify/verify.h"

#include <cstddef>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "base/text/printable.h"
#include "cli/command.h"
#include "qualify/caveats.h"
#include "qualify/plan.h"
#include "report/analysis/results.h"
#include "report/text/summary.h"

namespace esmark::internal::cli {
namespace {

constexpr size_t kMaxObjections = 15;

absl::StatusOr<int> VerifyFolder(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(qualify::Bundle bundle, qualify::ReadBundle(path));
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> objections,
                        WithContext(path, qualify::Verify(bundle)));
  if (const int edition = qualify::EditionOf(bundle.result);
      edition < kEdition) {
    std::cout << "The bundle says that an earlier release made it. It is held "
                 "to the lists and budgets of edition "
              << edition
              << ",\nand shows nothing about the cases added since.\n";
  } else if (bundle.result.suite != qualify::SuiteDigest()) {
    std::cout
        << "The bundle says that it was made with other case lists or budgets "
           "than this esmark's.\n";
  }
  if (objections.empty()) {
    qualify::DeriveCaveats(bundle.result);
    std::cout << report::RenderSummary(bundle.result) << "  started   "
              << Printable(bundle.result.started)
              << "\nVerified: every error and status in result.json follows "
                 "from its evidence.\n"
                 "This cannot prove its timings, or its origin: which subject "
                 "and machine made it,\n"
                 "and when. report.html and junit.xml are not checked.\n";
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
  return kExitFail;
}

}  // namespace

Action DefineVerify(CLI::App& app) {
  app.description("Derives a bundle's verdict again, offline");
  app.footer("Example: esmark verify bundle");
  auto path = std::make_shared<std::string>();
  app.add_option(
         "RESULT", *path,
         "A result folder, its result.json, or a folder of result folders")
      ->required();
  return [path]() -> absl::StatusOr<int> {
    std::vector<std::filesystem::path> bundles = report::FindResults(*path);
    // Skip loose JSON files, which have no evidence of their own.
    std::erase_if(bundles, [](const std::filesystem::path& each) {
      return report::ResultFileOf(each) == each;
    });
    if (bundles.empty()) bundles = {*path};
    int worst = kExitPass;
    for (const std::filesystem::path& bundle : bundles) {
      if (bundles.size() > 1) std::cout << Printable(bundle.string()) << "\n";
      worst = WorseExit(worst, ExitCodeOrComplain(VerifyFolder(bundle)));
    }
    return worst;
  };
}

}  // namespace esmark::internal::cli
