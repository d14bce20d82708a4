#include "conformance/session.h"

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/sha256.h"
#include "engine/hub/pins.h"

namespace esmark::internal::conformance {
namespace {

// The session gives up after this many timeouts in a row. Waiting for every
// case of a subject that always hangs would take an hour.
constexpr int kMaxHangsInARow = 3;

}  // namespace

ModelRecord RecordOf(const Model& model) {
  return {
      .name = model.name,
      .weights_sha256 = model.weights_sha256,
      .truth = FindPinByWeights(model.weights_sha256) != nullptr ? "goldens"
                                                                 : "reference",
      .layers = model.description.shape.layers,
      .width = model.description.shape.width,
      .adapter_sha256 = model.adapter_sha256,
      .problem_type =
          model.fits_suites() && model.is_classifier()
              ? std::string(
                    kProblemTypes[static_cast<int>(model.description.problem)])
              : ""};
}

Criteria CriteriaOf(const Launch& launch) {
  const ModelRecord model = RecordOf(launch.model);
  return launch.open_format.empty() ? Criteria(model, launch.precision)
                                    : Criteria::Open(model);
}

Session::Session(Launch launch, uint32_t seed)
    : launch_(std::move(launch)),
      seed_(seed),
      criteria_(CriteriaOf(launch_)),
      oracle_(launch_.model, criteria_) {}

absl::StatusOr<Subject*> Session::subject() {
  if (subject_.ok() && *subject_ == nullptr) subject_ = Subject::Start(launch_);
  if (!subject_.ok()) return subject_.status();
  if (!record_) record_ = (*subject_)->record();
  return subject_->get();
}

absl::StatusOr<const SubjectRecord*> Session::record() {
  ABSL_RETURN_IF_ERROR(record_ ? start_status() : subject().status());
  return &record_.value();
}

absl::StatusOr<std::unique_ptr<Subject>> Session::StartExclusive(
    Launch launch) {
  StopSubject();
  return Subject::Start(std::move(launch));
}

absl::StatusOr<std::vector<Outputs>> Session::Run(
    absl::Span<const TokenIds> sequences, absl::Span<const Output> wanted) {
  ABSL_ASSIGN_OR_RETURN(Subject* const running, subject());
  ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                        running->Run(sequences, wanted));
  for (const Outputs& sequence : outputs) {
    for (const auto& [output, array] : sequence) AddToDigest(array);
  }
  return outputs;
}

std::string Session::EndCase(const absl::Status& status) {
  // A refusal says nothing of whether the subject still hangs.
  if (!absl::IsUnimplemented(status)) {
    hangs_in_a_row_ =
        absl::IsDeadlineExceeded(status) ? hangs_in_a_row_ + 1 : 0;
  }
  if (subject_.ok() && hangs_in_a_row_ == kMaxHangsInARow) {
    subject_ = absl::UnavailableError(absl::StrCat(
        "not run: the subject hung in ", kMaxHangsInARow, " cases in a row"));
  }
  if (subject_.ok() && *subject_ != nullptr && (*subject_)->broken())
    StopSubject();
  const std::string digests = std::exchange(digests_, "");
  return status.ok() && !digests.empty() ? Sha256(digests).substr(0, 16) : "";
}

}  // namespace esmark::internal::conformance
