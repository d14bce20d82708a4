// A subject's layers on one protein, each judged on the subject's own input.

#ifndef ESMARK_CONFORMANCE_LAYERWISE_LOCAL_ERRORS_H_
#define ESMARK_CONFORMANCE_LAYERWISE_LOCAL_ERRORS_H_

#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "conformance/layerwise/signature_fit.h"
#include "conformance/layerwise/teacher.h"
#include "conformance/session.h"

namespace esmark::conformance {

class LocalErrors {
 public:
  // Runs the subject, which must support layers. `session` must outlive this.
  static absl::StatusOr<LocalErrors> Measure(Session& session);

  const Session& session() const { return *session_; }
  int heads() const { return session_->launch().model.description.heads; }

  // All arrays here are [layers + 1, tokens, width].
  const Array& actual() const { return actual_; }
  const Array& truth() const { return truth_; }
  Array Error() const;

  // These return how the truth moves with a fault, or with rewired heads.
  absl::StatusOr<Array> SignatureOf(std::string_view fault) const;
  absl::StatusOr<Array> SignatureOf(HeadWiring wiring);

  // One for each head, which is dead in all layers at once.
  absl::StatusOr<std::vector<Array>> DeadHeadSignatures();

 private:
  LocalErrors(const Session& session, Teacher teacher, Array actual,
              Array truth)
      : session_(&session),
        teacher_(std::move(teacher)),
        actual_(std::move(actual)),
        truth_(std::move(truth)) {}

  const Session* session_;
  Teacher teacher_;
  Array actual_;
  Array truth_;
};

// Returns `a` - `times` * `b`.
Array Subtract(Array a, const Array& b, double times = 1);

// For each head of `layer`, the share of its output that is missing: near 0 for
// a sound head, and near 1 for a dead or misplaced one. A head that adds too
// little to be told from the rest of `error` gets 0.
std::vector<double> MissingShares(const Array& error,
                                  absl::Span<const Array> dead_heads,
                                  int layer);

// A head that misses more than this is faulty.
inline constexpr double kMostMissingShare = 0.5;

// Judges one layer, given its sketch and that of its truth.
Check CheckLocalError(const Array& actual, const Array& truth,
                      const Criteria& criteria, int layer);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_LAYERWISE_LOCAL_ERRORS_H_
