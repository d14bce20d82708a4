#include "conformance/cases/small_model.h"

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "conformance/cases/evidence.h"
#include "engine/checkpoint/safetensors.h"
#include "subject/model.h"

namespace esmark::internal::conformance {
namespace {

constexpr std::array kJudged = {Output::kLogits, Output::kHidden};

std::string Key(std::string_view label, Output output) {
  return absl::StrCat(label, label.empty() ? "" : "/", Name(output));
}

}  // namespace

absl::StatusOr<SmallModel> SmallModel::Create(const std::string& name) {
  ABSL_ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  SmallModel model(FamilyGoldens().at(name), std::move(folder));
  for (const auto& [file, contents] : model.golden().files) {
    ABSL_RETURN_IF_ERROR(
        WriteFileAtomically(model.folder_.path() / file, contents));
  }
  ABSL_ASSIGN_OR_RETURN(const Model opened, OpenModel(model.folder_.path()));
  model.description_ = opened.description;
  return model;
}

Arrays SmallModel::Tensors() const {
  return DecodeArrays(golden_->files.at("model.safetensors")).value();
}

absl::Status SmallModel::Write(std::string_view bytes) const {
  return WriteFileAtomically(folder_.path() / "model.safetensors", bytes);
}

absl::StatusOr<std::unique_ptr<Subject>> SmallModel::Start(
    Session& session, Labels options) const {
  absl::StatusOr<std::unique_ptr<Subject>> subject =
      TryToStart(session, std::move(options));
  if (!absl::IsInvalidArgument(subject.status())) return subject;
  return BadAnswer(
      absl::StrCat("rejected a sound model: ", subject.status().message()));
}

absl::StatusOr<std::unique_ptr<Subject>> SmallModel::TryToStart(
    Session& session, Labels options) const {
  Launch launch = session.launch();
  launch.model = {.folder = folder_.path(), .description = description_};
  launch.options = std::move(options);
  return session.StartExclusive(std::move(launch));
}

absl::StatusOr<int> SmallModel::Refuses(Session& session, Labels options,
                                        std::string_view cause) const {
  absl::Status status = TryToStart(session, std::move(options)).status();
  if (!status.ok() && !absl::IsInvalidArgument(status)) return status;
  return absl::StrContains(status.message(), cause) ? 1 : 0;
}

absl::Status CollectParity(Subject& subject, const FamilyGolden& golden,
                           std::string_view label, Session& session,
                           Evidence& evidence) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                        subject.Run(golden.ids, kJudged, golden.decoder_ids));
  for (const Output output : kJudged)
    session.AddToDigest(evidence[Key(label, output)] =
                            SketchOf(outputs, output));
  return absl::OkStatus();
}

void CheckParity(const Evidence& evidence, const FamilyGolden& golden,
                 std::string_view label, const Criteria& criteria,
                 std::vector<Check>& checks) {
  for (const Output output : kJudged) {
    const auto limit_of = [&](std::string_view metric) {
      return golden.Limit(criteria, absl::StrCat(Name(output), "/", metric));
    };
    CheckDistance(Find(evidence, Key(label, output)),
                  Find(golden.sketches, Name(output)), limit_of,
                  Key(label, output), checks);
  }
}

}  // namespace esmark::internal::conformance
