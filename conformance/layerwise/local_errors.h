// The error of each of a subject's layers on one protein. A layer's expected
// output is computed from the subject's own input to that layer, so the error
// is local: it excludes that of earlier layers.

#ifndef ESMARK_CONFORMANCE_LAYERWISE_LOCAL_ERRORS_H_
#define ESMARK_CONFORMANCE_LAYERWISE_LOCAL_ERRORS_H_

#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "conformance/layerwise/signature_fit.h"
#include "conformance/layerwise/teacher_forcing.h"
#include "conformance/session.h"

namespace esmark::internal::conformance {

class LocalErrors {
 public:
  // Runs the subject, which must support layers. `session` must outlive this.
  static absl::StatusOr<LocalErrors> Measure(Session& session);

  const Session& session() const { return *session_; }
  int heads() const { return session_->launch().model.description.heads; }

  // All arrays in this class are [layers + 1, tokens, hidden size].
  const Array& actual() const { return actual_; }
  const Array& truth() const { return truth_; }
  Array Error() const;

  // These return a signature: the change in truth() that a fault or rewired
  // heads cause.
  absl::StatusOr<Array> SignatureOf(std::string_view fault) const;
  absl::StatusOr<Array> SignatureOf(HeadWiring wiring);

  // Returns one signature for each head, with that head zeroed in all layers.
  absl::StatusOr<std::vector<Array>> DeadHeadSignatures();

 private:
  LocalErrors(const Session& session, TeacherForcing teacher, Array actual,
              Array truth)
      : session_(&session),
        teacher_(std::move(teacher)),
        actual_(std::move(actual)),
        truth_(std::move(truth)) {}

  const Session* session_;
  TeacherForcing teacher_;
  Array actual_;
  Array truth_;
};

// Returns `a` - `times` * `b`.
Array Subtract(Array a, const Array& b, double times = 1);

// Returns, for each head of `layer`, the fraction of its output that is
// missing: near 0 for a correct head, and near 1 for a dead or misplaced one. A
// head that contributes too little to be distinguished from the rest of `error`
// gets 0. `dead_heads` comes from DeadHeadSignatures().
std::vector<double> MissingShares(const Array& error,
                                  absl::Span<const Array> dead_heads,
                                  int layer);

// A head is faulty if more than this fraction of its output is missing.
inline constexpr double kMostMissingShare = 0.5;

// Checks one layer, given the sketches of its actual and expected output.
Check CheckLocalError(const Array& actual, const Array& truth,
                      const Criteria& criteria, int layer);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_LAYERWISE_LOCAL_ERRORS_H_
