#ifndef ESMARK_QUALIFY_LABELS_H_
#define ESMARK_QUALIFY_LABELS_H_

#include <string>

#include "absl/types/span.h"
#include "qualify/request.h"
#include "result/result.h"

namespace esmark::internal::qualify {

// Gives the subjects of a finished run their final labels, in all of its
// records. Until then they are numbered, because a subject that is a command
// reports its name only when it starts. `programs` holds each subject's
// SubjectRecord::program.
void LabelSubjects(const RunRequest& request,
                   absl::Span<const std::string> programs, Result& result);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_LABELS_H_
