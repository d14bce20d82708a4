// Tracks down and kills descendants that left their process group, such as
// daemons. On systems other than Linux, nothing here has any effect.

#ifndef ESMARK_BASE_PROCESS_ORPHANS_H_
#define ESMARK_BASE_PROCESS_ORPHANS_H_

#include <sys/types.h>

#include <vector>

namespace esmark::internal {

// Makes this process the parent of every descendant whose own parent dies.
void AdoptOrphans();

// Returns the children that a shell had started before it exec'd this program,
// such as the `tee` behind a redirection. We did not start them, and must not
// kill them. The list is taken at the first call.
const std::vector<pid_t>& InheritedChildren();

// Kills and reaps every child of this process except InheritedChildren(), and
// then their descendants. Call it only when no child is still needed.
void KillOrphans();

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_ORPHANS_H_
