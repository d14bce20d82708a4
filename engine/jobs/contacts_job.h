// The `contacts` command, which predicts a contact map for each protein.

#ifndef ESMARK_ENGINE_JOBS_CONTACTS_JOB_H_
#define ESMARK_ENGINE_JOBS_CONTACTS_JOB_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/jobs/pictures.h"
#include "engine/jobs/resuming/resumable_job.h"

namespace esmark::internal::jobs {

inline constexpr size_t kMaxMapsOnPage = 100;

// Writes the contact maps to `job.out`, and returns a one-line summary. If the
// output is an HTML page, `draw` renders it. Returns InvalidArgument for
// LongPolicy::kWindow, because two residues may share no window.
absl::StatusOr<std::string> RunContactsJob(
    const ResumableJob& job,
    absl::FunctionRef<std::string(const ContactPicture&)> draw);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_CONTACTS_JOB_H_
