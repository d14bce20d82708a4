// A temporary copy of a small checkpoint from data/families. A case can modify
// it and load it in a separate subject process.

#ifndef ESMARK_CONFORMANCE_CASES_SMALL_MODEL_H_
#define ESMARK_CONFORMANCE_CASES_SMALL_MODEL_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/file.h"
#include "conformance/case.h"
#include "conformance/golden/family_golden.h"

namespace esmark::internal::conformance {

class SmallModel {
 public:
  static absl::StatusOr<SmallModel> Create(const std::string& name);

  const FamilyGolden& golden() const { return *golden_; }

  // Returns the tensors of the original model.safetensors, as transformers
  // wrote it.
  Arrays Tensors() const;

  // Replaces model.safetensors.
  absl::Status Write(std::string_view bytes) const;

  // Starts the subject of `session` on this model, with `options` in its load
  // request. A refusal to load counts as a bad answer from the subject.
  absl::StatusOr<std::unique_ptr<Subject>> Start(Session& session,
                                                 Labels options = {}) const;

  // Returns 1 if the subject refuses to load the model as bad input, with a
  // message that contains `cause`. Returns 0 if it loads the model or gives
  // another cause. Other failures are returned as errors.
  absl::StatusOr<int> Refuses(Session& session, Labels options,
                              std::string_view cause) const;

 private:
  SmallModel(const FamilyGolden& golden, TempFolder folder)
      : golden_(&golden), folder_(std::move(folder)) {}

  // Like Start(), but returns InvalidArgument if the subject rejects its input.
  absl::StatusOr<std::unique_ptr<Subject>> TryToStart(Session& session,
                                                      Labels options) const;

  const FamilyGolden* golden_;
  TempFolder folder_;
  ModelDescription description_;
};

// Runs `subject` on the inputs of `golden`, and adds sketches to `evidence`
// under `label`.
absl::Status CollectParity(Subject& subject, const FamilyGolden& golden,
                           std::string_view label, Session& session,
                           Evidence& evidence);

// Appends checks that compare the sketches from CollectParity() with `golden`.
void CheckParity(const Evidence& evidence, const FamilyGolden& golden,
                 std::string_view label, const Criteria& criteria,
                 std::vector<Check>& checks);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_SMALL_MODEL_H_
