#ifndef ESMARK_CONFORMANCE_SESSION_H_
#define ESMARK_CONFORMANCE_SESSION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/sha256.h"
#include "conformance/golden/golden.h"
#include "conformance/oracle.h"
#include "subject/client/subject.h"

namespace esmark::internal::conformance {

// Describes `model` for the records.
ModelRecord RecordOf(const Model& model);

// Returns the criteria by which the subject of `launch` is judged.
Criteria CriteriaOf(const Launch& launch);

// Runs one subject on one model over a series of cases. A subject that breaks
// is restarted before the next case.
class Session {
 public:
  Session(Launch launch, uint32_t seed);

  const Launch& launch() const { return launch_; }
  const Criteria& criteria() const { return criteria_; }
  uint32_t seed() const { return seed_; }
  Oracle& oracle() { return oracle_; }

  // Returns the subject, and starts it if it is not running. After a failure to
  // start, every later call returns the same error.
  absl::StatusOr<Subject*> subject();

  // Returns the subject's description of itself. Starts the subject only if it
  // has never been started.
  absl::StatusOr<const SubjectRecord*> record();

  // Starts a process that the caller owns. The session's own subject is stopped
  // first, because a device may admit only one process, or fit only one model.
  absl::StatusOr<std::unique_ptr<Subject>> StartExclusive(Launch launch);

  // Stops the subject. The next call of subject() starts it again.
  void StopSubject() {
    if (subject_.ok()) subject_->reset();
  }

  // Returns why the session no longer starts the subject, or OK if it still
  // does.
  const absl::Status& start_status() const { return subject_.status(); }

  // Runs the subject, and adds its outputs to the digest.
  absl::StatusOr<std::vector<Outputs>> Run(absl::Span<const TokenIds> sequences,
                                           absl::Span<const Output> wanted);

  void AddToDigest(const Array& output) { digests_ += Sha256(output.bytes()); }

  // Returns the findings, such as warnings, that cases add besides their
  // checks.
  std::vector<Finding>& findings() { return findings_; }

  // Ends a case that finished with `status`, and returns its outputs' digest.
  std::string EndCase(const absl::Status& status);

 private:
  const Launch launch_;
  const uint32_t seed_;
  const Criteria criteria_;
  Oracle oracle_;
  absl::StatusOr<std::unique_ptr<Subject>> subject_ = nullptr;
  std::optional<SubjectRecord> record_;
  std::string digests_;
  std::vector<Finding> findings_;
  int hangs_in_a_row_ = 0;
};

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_SESSION_H_
