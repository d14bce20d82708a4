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

namespace esmark::conformance {

// Describes `model` for the records.
ModelRecord RecordOf(const Model& model);

// What the subject of `launch` is held to.
Criteria CriteriaOf(const Launch& launch);

// One subject and one model, over a series of cases. A subject that breaks is
// replaced before the next case.
class Session {
 public:
  Session(Launch launch, uint32_t seed);

  const Launch& launch() const { return launch_; }
  const Criteria& criteria() const { return criteria_; }
  uint32_t seed() const { return seed_; }
  Oracle& oracle() { return oracle_; }

  // Starts the subject if it is not running. A failure to start is final.
  absl::StatusOr<Subject*> subject();

  // What the subject said of itself. It is started only if it never has been.
  absl::StatusOr<const SubjectRecord*> record();

  // Starts a process that the caller owns. The session's own subject is stopped
  // first, because a device may admit only one process, or fit only one model.
  absl::StatusOr<std::unique_ptr<Subject>> StartInstead(Launch launch);

  // The next use starts it again.
  void StopSubject() {
    if (subject_.ok()) subject_->reset();
  }

  // Why the subject is no longer being started, if so.
  const absl::Status& start_status() const { return subject_.status(); }

  // Runs the subject, and adds its outputs to the digest.
  absl::StatusOr<std::vector<Outputs>> Run(absl::Span<const TokenIds> sequences,
                                           absl::Span<const Output> wanted);

  void AddToDigest(const Array& output) { digests_ += Sha256(output.bytes()); }

  // What cases have noticed besides their checks.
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

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_SESSION_H_
