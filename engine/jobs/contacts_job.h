#ifndef ESMARK_ENGINE_JOBS_CONTACTS_JOB_H_
#define ESMARK_ENGINE_JOBS_CONTACTS_JOB_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/jobs/pictures.h"
#include "engine/jobs/resuming/resumable_job.h"

namespace esmark::jobs {

inline constexpr size_t kMaxMapsOnPage = 100;

// Has `draw` make the output if that is a page. Returns a line that says what
// it wrote.
absl::StatusOr<std::string> RunContactsJob(
    const ResumableJob& job,
    absl::FunctionRef<std::string(const ContactPicture&)> draw);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_CONTACTS_JOB_H_
