#include "cli/run_flags.h"

#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "base/process/system.h"
#include "base/text/flag_names.h"
#include "base/text/printable.h"
#include "cli/delivery.h"
#include "cli/flags.h"
#include "engine/hub/pins.h"
#include "engine/module/loader.h"
#include "qualify/plan.h"
#include "qualify/run.h"
#include "subject/random_weights.h"

namespace esmark::internal::cli {
namespace {

constexpr char kLabelFlags[] = "Labels for the result";

// Selects the model that `filter` names, if any, because every printed id must
// work as a filter.
void TakeModelFromFilter(const std::string& filter,
                         qualify::RunRequest& request) {
  for (const ModelPin& pin : ModelPins()) {
    if (absl::StrContains(filter, pin.name)) request.options.model = pin.name;
  }
  for (const PublishedShape& shape : PublishedShapes()) {
    if (absl::StrContains(filter, RandomName(shape))) {
      request.options.model = shape.name;
      request.options.random_weights = true;
    }
  }
}

}  // namespace

RunFlags::RunFlags(CLI::App& app) : app_(app) {
  request_.command = app.get_name();
  AddSubjectFlags(app, request_.options);
  app.add_option("--out", out_,
                 "The result folder. Default: a new one in esmark-results")
      ->type_name("FOLDER");
  app.add_option("--label", request_.label,
                 "The subject's name in records and pages. Default: what it "
                 "calls itself")
      ->group(kLabelFlags);
  app.add_option("--commit", request_.commit,
                 "Your label for the code under test")
      ->group(kLabelFlags);
  app.add_option("--testbed", request_.testbed, "Your label for this machine")
      ->group(kLabelFlags);
}

void RunFlags::AddLevelAndWaivers() {
  request_.level = qualify::kLevels.front();
  app_.add_option("--level", request_.level,
                  "quick (default), standard (with 650M) or full")
      ->transform(
          CLI::IsMember(std::vector<std::string>(qualify::kLevels.begin(),
                                                 qualify::kLevels.end()),
                        CLI::ignore_case));
  app_.add_option("--waivers", request_.waivers,
                  "A TOML file of excused failures")
      ->type_name("FILE");
}

void RunFlags::AddFilterAndList() {
  AddRepeatable(app_, "--filter", request_.filters,
                "Run only the ids that match this glob. Repeat it to add more")
      ->type_name("GLOB");
  AddRepeatable(app_, "--exclude", request_.exclusions,
                "Leave out the ids that match this glob. It may be repeated")
      ->type_name("GLOB");
  app_.add_flag("--list", list_, "Print the ids, and run nothing");
}

void RunFlags::AddFasta(const std::string& description) {
  app_.add_option("--fasta", fasta_, description)->type_name("FILE");
}

absl::Status RunFlags::ReadOwnProteins() {
  ABSL_ASSIGN_OR_RETURN(conformance::ProteinSample sample,
                        conformance::ProteinSample::Read(fasta_.value()));
  if (!sample.first_dna().empty()) {
    std::cerr << "warning: " << Printable(sample.first_dna())
              << " looks like DNA or RNA. ESM reads every letter as an amino "
                 "acid, so translate first\n";
  }
  request_.own_proteins =
      std::make_shared<conformance::ProteinSample>(std::move(sample));
  return absl::OkStatus();
}

void RunFlags::AddRounds() {
  app_.add_option("--rounds", request_.rounds,
                  "Timed rounds of each workload. Default: 6")
      ->check(CLI::Range(1, 10000));
}

absl::StatusOr<int> RunFlags::Execute() {
  ABSL_RETURN_IF_ERROR(SelectLibTorchOf(request_.options));
  std::erase(request_.filters, "");
  for (const std::string& filter : request_.filters) {
    if (app_.count("--model") + app_.count("--adapter") == 0)
      TakeModelFromFilter(filter, request_);
  }
  if (fasta_) {
    ABSL_RETURN_IF_ERROR(ReadOwnProteins());
  }
  if (list_) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ids,
                          qualify::ListRun(request_));
    for (const std::string& id : ids) std::cout << id << "\n";
    if (ids.empty())
      std::cerr << "No id matches. A filter is a glob, such as '*/mixed' or "
                   "'parity/*'.\n";
    return ids.empty() ? kExitIncomplete : kExitPass;
  }
  // Warn now, because the summary comes minutes later and shortens long
  // reasons.
  if (const auto libtorch = LoadLibTorch(); !libtorch.ok()) {
    std::cerr << "warning: many checks cannot run: "
              << Printable(WithFlagNames(libtorch.status().message())) << "\n";
  }
  request_.esmark = OwnProgram();
  request_.esmark_commit = EsmarkCommit();
  return RunAndDeliver(request_, out_);
}

}  // namespace esmark::internal::cli
